import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng import reports
from kesheng.errors import NotFound
from kesheng.ratings import each_group_alone, own_report, own_results, shareable
from tests.ratings.sheets import ITEMS, analysed, labelled, points

HEADER = ["教师", "课程", *ITEMS]
COLLEAGUES = ["李明", "张伟", "刘洋", "陈静"]
SCHOOL = [
    row
    for seed, name in enumerate(["王芳", *COLLEAGUES])
    for row in labelled([name, "高数" if seed < 2 else f"课{seed}"], points(12, 3 + seed / 3, seed))
]
HAPPY, UNHAPPY = [[5, 4, 5, 5]] * 20, [[1, 1, 2, 1]]


def all_that_teachers_get(rows):
    analysis = analysed(HEADER, rows)
    asked = [{"teacher": "王芳"}, {"course": "高数"}, {"teacher": "王芳", "course": "高数"}]
    return shareable(analysis), [own_results(analysis, **each) for each in asked]


def test_a_teacher_sees_their_place_and_no_colleagues_name():
    own = own_results(analysed(HEADER, SCHOOL), teacher="王 芳")
    assert (own.terms[0].place.rank, own.terms[0].place.of) == (5, 5)
    assert sum(own.peers.bands.values()) == 5
    page = reports.html_file(own_report(own)).decode()
    assert "您在这里" in page
    assert not [name for name in COLLEAGUES if name in page + own.model_dump_json()]


def test_a_courses_results_name_no_teacher():
    own = own_results(analysed(HEADER, SCHOOL), course="高数")
    assert [each.count for each in own.terms] == [24]
    assert not [name for name in ("王芳", "李明") if name in own.model_dump_json()]


@settings(max_examples=5)
@given(st.lists(st.lists(st.integers(1, 5), min_size=4, max_size=4), min_size=2, max_size=2))
def test_nothing_that_a_teacher_gets_depends_on_a_withheld_class(answers):
    def with_seminars(rows):
        return SCHOOL + labelled(["王芳", "研讨"], rows) + labelled(["赵敏", "高数"], rows)

    groups, reports_for = all_that_teachers_get(with_seminars(answers))
    assert (groups, reports_for) == all_that_teachers_get(with_seminars([[3] * 4] * 2))
    assert [(each.withheld, each.score) for each in reports_for[0].classes][-1] == (True, None)


def test_nor_on_an_item_that_too_few_answered():
    def with_answer(point):
        rows = [[5, 4, 5, ""]] * 4 + [[4, 4, 4, point]]
        return all_that_teachers_get(SCHOOL + labelled(["王芳", "研讨"], rows))

    assert with_answer(1) == with_answer(5)


def test_the_score_adds_nothing_to_the_item_means_when_someone_skips():
    (group,) = shareable(analysed(ITEMS, [[5, 5, 5, 5]] * 3 + [[3, 3, 3, ""]]))
    assert group.score == pytest.approx(sum(group.item_scores.values()) / 4, abs=0.05)


@pytest.mark.parametrize(("unhappy", "is_shown"), [(0, False), (1, False), (2, False), (3, True)])
def test_the_cleaned_score_is_shown_only_when_enough_were_left_out(unhappy, is_shown):
    analysis = analysed(HEADER, labelled(["王芳", "高数"], HAPPY + UNHAPPY * unhappy))
    assert analysis.groups[0].cleaned_score == 93.8
    assert shareable(analysis)[0].cleaned_score == (93.8 if is_shown else None)
    assert own_results(analysis, teacher="王芳").terms[0].cleaned_score is None


def test_a_group_of_the_callers_choosing_has_a_report_too():
    rows = [[name, term, 4] for name in ("一班", "二班") for term in ("2025秋", "2025春")] * 3
    own = own_results(analysed(["班", "学期", "评分"], rows, group=["班", "学期"]), teacher="一班")
    assert [each.term for each in own.terms] == ["2024-2025-2", "2025-2026-1"]


def test_a_few_colleagues_are_no_cover():
    own = own_results(analysed(HEADER, SCHOOL[:36]), teacher="王芳")
    assert own.peers is own.terms[0].place is own.classes[0].place is None


def test_a_shared_name_must_be_told_apart():
    analysis = analysed(["教师", "工号", "评分"], [["王芳", "T0071", 5], ["王芳", "T0092", 4]] * 3)
    with pytest.raises(NotFound, match="王芳（1）, 王芳（2）"):
        own_results(analysis, teacher="王芳")
    own = own_results(analysis, teacher="王芳(2)")
    assert own.terms[0].score == 75
    assert "t0092" in analysis.model_dump_json().lower()  # the office's, to match accounts by
    assert "t00" not in own.model_dump_json().lower()


def test_an_items_median_is_not_shown_if_it_is_one_colleagues():
    his = [row for course in "甲乙丙丁戊己" for row in labelled(["赵敏", course], points(10))]
    analysis = analysed(HEADER, [[*row[:-1], ""] for row in SCHOOL] + his)
    asked = own_results(analysis, teacher="王芳", course="高数")
    for own in (asked, *each_group_alone(analysis)):
        assert list(own.peers.item_medians) == ITEMS[:-1]


def test_nor_if_fewer_than_the_schools_least_group_were_rated_on_it():
    others = [row for name in ("赵敏", "周杰") for row in labelled([name, "研讨"], points(12))]
    analysis = analysed(HEADER, SCHOOL + [[*row[:-1], ""] for row in others], min_group=5)
    assert list(own_results(analysis, teacher="王芳").peers.item_medians) == ITEMS[:-1]
