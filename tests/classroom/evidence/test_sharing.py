import pytest

from kesheng.classroom.evidence import course_ratings, library, sharing
from kesheng.classroom.evidence.matching import Miss
from kesheng.classroom.staff import course_report, teaching, users
from kesheng.classroom.staff.access import COMMAND_LINE, Staff
from kesheng.classroom.terms import term_at
from kesheng.errors import BadInput, Conflict
from kesheng.learning import examples
from kesheng.store.analysis_schema import Kind
from kesheng.store.schema import Role, utc_now
from tests.classroom_helpers import add_staff
from tests.evidence_helpers import analysed, published, responses, uploaded, work_off
from tests.servers import on_both_back_ends

UNHAPPY = ("很不满意", "不满意")


@pytest.fixture
def officer(campus):
    return add_staff(campus, "officer", "officer")


@pytest.fixture
def teach(campus):
    def teach(name, course="数学", username=None, department=""):
        added = users.add_user(
            campus, COMMAND_LINE, username or name, name, Role.TEACHER, department
        )
        teacher = Staff.of(added.user)
        return teacher, teaching.course_named(campus, teacher, course)

    return teach


def shown(campus, staff, course_id):
    report = course_report.course_report(campus, staff, course_id)
    return [each.result for each in course_ratings.questionnaires(campus, staff, report)]


def misses(plan):
    return {match.group.result.name: match.miss for match in plan.missed}


def test_results_reach_a_course_only_when_published_and_leave_when_withdrawn(
    campus, officer, teach
):
    course = teach("王芳")
    analysis_id = analysed(campus, officer, responses(("王 芳", "数学"), ("李明", "数学")))
    assert shown(campus, *course) == []

    sharing.publish(campus, officer, analysis_id)
    assert [(each.teacher, each.count) for each in shown(campus, *course)] == [("王 芳", 12)]
    with pytest.raises(Conflict):
        teaching.delete_unused_course(campus, *course)

    sharing.withdraw(campus, officer, analysis_id)
    assert shown(campus, *course) == []


def test_what_matches_nothing_says_why(campus, teach):
    officer = add_staff(campus, "督导", "officer", "理学院")
    teaching.course_named(campus, officer, "数学")
    teach("王芳", username="1", department="理学院")
    teach("王芳", "物理", username="2", department="理学院")
    teach("李明", department="理学院")
    teach("赵敏", department="文学院")
    groups = [(name, "数学") for name in ("王芳", "赵敏", "督导", "无名")] + [("李明", "化学")]

    plan = sharing.plan(campus, officer, analysed(campus, officer, responses(*groups)))

    assert plan.matched == []
    assert misses(plan) == {
        "王芳 · 数学": Miss.NAMESAKES,
        "赵敏 · 数学": Miss.NOT_OVERSEEN,
        "督导 · 数学": Miss.OWN_COURSE,
        "无名 · 数学": Miss.NO_TEACHER,
        "李明 · 化学": Miss.NO_COURSE,
    }


def test_staff_numbers_tell_namesakes_apart_without_their_zeros(campus, officer, teach):
    first, second = teach("王芳", username="0071"), teach("王芳", username="0072")
    teach("李明", username="0073")
    teach("赵敏")
    others = [("李明", "99", "数学"), ("赵敏", "81", "数学"), ("赵敏", "82", "物理")]
    headings = "任课教师,工号,课程名称"
    content = responses(("王芳", "72", "数学"), *others, headings=headings)
    content += b"\n" + responses(("王芳", "0071", "数学"), count=5).partition(b"\n")[2]

    analysis_id = published(campus, officer, content)

    assert [shown(campus, *each)[0].count for each in (first, second)] == [5, 12]
    assert misses(sharing.plan(campus, officer, analysis_id)) == {
        "李明 · 数学": Miss.OTHER_NUMBER,
        "赵敏（1） · 数学": Miss.NAMESAKES,
        "赵敏（2） · 物理": Miss.NAMESAKES,
    }


def test_a_course_gets_its_own_term(campus, officer, teach):
    course, now = teach("王芳"), term_at(utc_now())
    groups = ("王芳", "数学", now), ("王芳", "数学", "2020秋")
    dated = published(campus, officer, responses(*groups, headings="任课教师,课程名称,学期"))
    undated = analysed(campus, officer, responses(("王芳", "数学")))

    assert [each.term for each in shown(campus, *course)] == [now]
    assert list(misses(sharing.plan(campus, officer, dated))) == ["王芳 · 数学 · 2020-2021-1"]
    assert sharing.plan(campus, officer, undated).course_count == 1
    assert sharing.plan(campus, officer, undated, "2020秋").course_count == 0


@on_both_back_ends
def test_a_corrected_file_replaces_the_first(campus, officer, teach):
    right, wrong = teach("王芳"), teach("李明")
    first = published(campus, officer, responses(("王芳", "数学"), ("李明", "数学")))
    second = analysed(campus, officer, responses(("王芳", "数学"), answers=UNHAPPY))
    assert [each[1:] for each in sharing.plan(campus, officer, second).earlier] == [(1, 1)]

    sharing.publish(campus, officer, second)
    assert [each.score < 50 for each in shown(campus, *right)] == [True]
    assert len(shown(campus, *wrong)) == 1

    sharing.publish(campus, officer, first)
    sharing.publish(campus, officer, second, superseded=[first])
    assert shown(campus, *wrong) == []
    assert not library.entry(campus, officer, first).row.is_shared


def test_a_teacher_has_a_place_among_peers_and_a_small_group_has_nothing(campus, officer, teach):
    course, small = teach("王芳"), teach("李明")
    content = responses(*((name, "数学") for name in ("同行甲", "同行乙", "同行丙")))
    for name, count in (("王芳", 9), ("李明", 2)):
        content += (
            b"\n" + responses((name, "数学"), count=count, answers=UNHAPPY).partition(b"\n")[2]
        )
    published(campus, officer, content)

    place = shown(campus, *course)[0].place
    assert (place.rank, place.of) == (4, 4)
    assert "同行甲" not in repr(course_ratings.standing(campus, *course))
    assert [(each.withheld, each.score) for each in shown(campus, *small)] == [(True, None)]


def test_a_teachers_own_file_is_theirs_alone_and_no_evidence(campus, officer, teach):
    teacher, course_id = teach("王芳")
    analysed(campus, teacher, responses(("王芳", "数学"), count=5), course_id)
    own = analysed(campus, teacher, responses(("王芳", "数学")), course_id)

    assert [each.count for each in shown(campus, teacher, course_id)] == [12]
    assert [each.row.id for each in library.entries(campus, teacher, course_id)] == [own]
    assert shown(campus, officer, course_id) == library.entries(campus, officer, None) == []
    with pytest.raises(Conflict):
        sharing.publish(campus, teacher, own)


def test_an_example_reaches_no_course(campus, officer, teach):
    teacher, course_id = teach("教师甲", "高等数学")
    example = library.try_example(campus, officer, Kind.RATINGS, None)
    library.try_example(campus, teacher, Kind.RATINGS, course_id)
    work_off(campus)

    assert shown(campus, teacher, course_id) == []
    with pytest.raises(Conflict):
        sharing.publish(campus, officer, example)


def test_a_model_serves_its_department_once_it_is_offered(campus, teach):
    officer = add_staff(campus, "officer", "officer", "理学院")
    inside, outside = teach("王芳", department="理学院"), teach("李明", department="文学院")
    last_term, this_term = examples.LAST_TERM.read_bytes(), examples.THIS_TERM.read_bytes()
    model_id = analysed(campus, officer, last_term, None, Kind.TRAINING, target=examples.TARGET)
    assert library.models_for(campus, *inside) == []

    sharing.offer_model(campus, officer, model_id)

    run = analysed(campus, inside[0], this_term, inside[1], Kind.PREDICTION, model_id)
    assert library.entry(campus, inside[0], run).has_report
    with pytest.raises(BadInput, match="Choose a model"):
        uploaded(campus, outside[0], this_term, outside[1], Kind.PREDICTION, model_id)


def test_a_course_is_not_deleted_with_its_teachers_analyses(campus, officer, teach):
    teacher, course_id = teach("王芳")
    uploaded(campus, teacher, responses(("王芳", "数学")), course_id)
    with pytest.raises(Conflict, match="analyses"):
        teaching.delete_unused_course(campus, officer, course_id)
