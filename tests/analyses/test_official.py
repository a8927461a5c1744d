"""The school's rules, the timetable and the release rule, from an upload to its readers."""

import zlib

import pytest

from kesheng.accounts import audit, audit_search
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.analyses import job, sharing
from kesheng.analyses.open_answers import read_open_answers
from kesheng.analyses.published import published
from kesheng.courses.catalogue import course_named
from kesheng.courses.rules import save_rules
from kesheng.courses.sharing import share
from kesheng.errors import Forbidden, NotFound
from kesheng.ratings import OwnResults
from kesheng.reports import html_fragment
from kesheng.settings import Settings
from kesheng.store.analysis_schema import PartRow, RatingRow
from kesheng.store.schema import CourseRow
from kesheng.teaching.course_ratings import standing
from tests.analysis_helpers import REPORT, analysed, csv, pass_days, stored, uploaded, work_off
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff

HEADER = ["任课教师", "课程名称", "教学态度(10%)", "教学内容(90%)"]


@pytest.fixture
def office(database):
    return add_staff(database, "officer", "officer")


def course_of(database, name, **columns):
    teacher = add_staff(database, name)
    course_id = course_named(database, teacher, "数学")
    with database.writing() as session:
        for column, value in columns.items():
            setattr(session.get_one(CourseRow, course_id), column, value)
    return teacher, course_id


def results_of(database):
    with database.reading() as session:
        found = [OwnResults.model_validate(each.results) for each in session.query(RatingRow)]
    return {own.terms[0].teacher: own for own in found}


def test_ranks_follow_the_timetable_at_publishing_and_the_rules_at_reading(database, office):
    counts = {"少": 4, "自建": 12, "甲": 20, "乙": 20, "丙": 20, "别院": 20, "丁": 20}
    rows = [[name, "数学", "很满意", "一般"] for name in counts for _ in range(counts[name])]
    save_rules(database, office, {"trim_percent": ["5"]})
    analysis_id = analysed(database, office, csv([HEADER, *rows]))
    listed = {"is_in_timetable": True, "class_size": 30, "size_is_official": True}
    for name in counts.keys() - {"自建", "别院"}:
        course_of(database, name, department="文学院" if name == "丁" else "理学院", **listed)
    course_of(database, "自建", class_size=12)
    course_of(database, "别院", department="体育部")  # which has no timetable

    sharing.publish(database, office, analysis_id)

    found = results_of(database)
    assert found["少"].terms[0].unranked == "low response rate"
    assert found["自建"].terms[0].unranked == "not in the timetable"
    assert found["别院"].terms[0].unranked is None
    first = found["甲"].terms[0]
    assert (first.score, first.trimmed, first.place.of, first.place.band) == (55, 2, 5, 1)

    save_rules(database, office, {"min_rate_percent": ["5"], "weights": ["教学态度=1"]})
    sharing.publish(database, office, analysis_id)
    assert results_of(database) == found

    dean = add_staff(database, "dean", "dean", "理学院")
    page = html_fragment(published(database, dean).report)
    assert "甲 · 数学" in page
    assert "丁" not in page
    assert "教学态度 × 10%" in page
    with pytest.raises(Forbidden):
        published(database, dean, department="文学院")


def test_a_files_own_formula_is_told_to_the_teacher_and_audited(database, office):
    course_of(database, "甲")
    save_rules(database, office, {"weights": ["教学态度=50\n教学内容=50"]})
    content = csv([HEADER, *[["甲", "数学", "很满意", "一般"]] * 4])
    for choices, expected in (({}, (75, False)), ({"weights": "80,20"}, (90, True))):
        sharing.publish(database, office, analysed(database, office, content, **choices))
        own = results_of(database)["甲"]
        assert (own.terms[0].score, own.formula.is_exception) == expected
    logged = audit_search.entries(database, COMMAND_LINE)
    assert any(it.action == audit.Action.SHARE and "weights=80,20" in it.subject for it in logged)


@on_both_back_ends
def test_open_answers_reach_their_teacher_under_the_release_rule(database, office):
    (teacher, course_id), (other, others_id) = course_of(database, "甲"), course_of(database, "乙")
    written = [
        ("甲", "例题讲得很清楚", "作业有点多，有事打我电话13812345678"),
        ("甲", "例题讲得很清楚", ""),
        ("甲", "", "希望多做实验"),
        ("甲", "上周三我坐在第一排", REPORT),
        ("甲", "这老师就是个傻逼", ""),
        *(("乙", text, "") for text in ("板书很工整", "语速有点快", REPORT, "", "没有。")),
    ]
    rows = [[name, "数学", "很满意", "满意", *texts, "东区三号楼二层"] for name, *texts in written]
    content = csv([[*HEADER, "你最喜欢这门课的什么", "意见和建议", "你的宿舍在哪里"], *rows])
    analysis_id = uploaded(database, office, content)
    job.analyze(database, analysis_id, Settings())
    sharing.publish(database, office, analysis_id)
    assert read_open_answers(database, teacher, course_id) == {}  # they are not yet screened

    work_off(database)

    found = read_open_answers(database, teacher, course_id)
    assert {question: dict(answers) for question, answers in found.items()} == {
        "你最喜欢这门课的什么": {"例题讲得很清楚": 2},
        "意见和建议": {"作业有点多，有事打我电话***********": 1, "希望多做实验": 1},
    }
    assert read_open_answers(database, other, others_id) == {}  # two are no group
    with pytest.raises(Forbidden):
        read_open_answers(database, other, course_id)
    share(database, teacher, course_id, "乙")
    assert read_open_answers(database, other, course_id) == {}
    with pytest.raises(NotFound):
        standing(database, other, course_id)
    pass_days(database, 1)
    kept = b"".join(map(zlib.decompress, stored(database, PartRow.data))).decode(errors="ignore")
    assert "希望多做实验" in kept
    assert REPORT not in kept
    assert "13812345678" not in kept

    pass_days(database, 366)
    assert not stored(database, PartRow.name)
    assert results_of(database)["甲"].terms[0].score
