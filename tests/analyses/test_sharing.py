import pytest

from kesheng.accounts import users
from kesheng.accounts.staff import COMMAND_LINE, Staff
from kesheng.analyses import library, sharing
from kesheng.courses import corrections
from kesheng.courses.catalogue import course_named
from kesheng.courses.directory import Miss
from kesheng.courses.matching import Answers
from kesheng.courses.terms import read_current_term
from kesheng.errors import BadInput, Conflict
from kesheng.learning import examples
from kesheng.store.analysis_schema import Kind
from kesheng.store.schema import Role
from kesheng.teaching import course_ratings
from kesheng.teaching.course_report import course_report
from tests.analysis_helpers import analysed, published, responses, uploaded, work_off
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, reader

UNHAPPY = ("很不满意", "不满意")


@pytest.fixture
def officer(database):
    return add_staff(database, "officer", "officer")


@pytest.fixture
def teach(database):
    def teach(name, course="数学", username=None, department=""):
        added = users.add_user(
            database, COMMAND_LINE, username or name, name, Role.TEACHER, department
        )
        teacher = Staff.of(added.user)
        return teacher, course_named(database, teacher, course)

    return teach


def shown(database, staff, course_id):
    report = course_report(database, staff, course_id)
    return [
        each.result
        for each in course_ratings.questionnaires(database, reader().aspects, staff, report)
    ]


def misses(plan):
    return {match.group.result.name: match.miss for match in plan.missed}


def test_results_reach_a_course_only_when_published_and_leave_when_withdrawn(
    database, officer, teach
):
    course = teach("王芳")
    analysis_id = analysed(database, officer, responses(("王 芳", "数学"), ("李明", "数学")))
    assert shown(database, *course) == []

    sharing.publish(database, officer, analysis_id)
    assert [(each.teacher, each.count) for each in shown(database, *course)] == [("王 芳", 12)]
    with pytest.raises(Conflict):
        corrections.delete_unused(database, *course)

    sharing.withdraw(database, officer, analysis_id)
    assert shown(database, *course) == []


def test_a_departments_officer_gets_its_rows_and_what_matches_nothing_says_why(database, teach):
    officer = add_staff(database, "督导", "officer", "理学院")
    course_named(database, officer, "数学")
    teach("王芳", username="1", department="理学院")
    teach("王芳", username="2", department="文学院")
    teach("李明", department="理学院")
    teach("赵敏", department="文学院")
    groups = [(name, "数学") for name in ("王芳", "赵敏", "督导", "无名", "钱伟")]
    analysis_id = analysed(database, officer, responses(*groups, ("李明", "化学")))
    teach("钱伟", department="文学院")

    plan = sharing.plan(database, officer, analysis_id)

    assert plan.matched == plan.asked == []
    assert misses(plan) == {
        "王芳（待确认） · 数学": Miss.NOT_YOURS_TO_CHOOSE,
        "钱伟 · 数学": Miss.NOT_OVERSEEN,
        "督导 · 数学": Miss.OWN_COURSE,
        "无名 · 数学": Miss.NO_TEACHER,
        "李明 · 化学": Miss.NO_COURSE,
    }
    notes = library.entry(database, officer, analysis_id).outcome.account.notes
    assert str(notes[0]) == "Left out 12 row(s) about other departments."


def test_the_timetable_tells_namesakes_apart_and_the_rest_are_asked_about(database, officer, teach):
    first = teach("王芳", username="1", department="理学院")
    second = teach("王芳", "英语", username="2", department="文学院")
    shared = [(it, course_named(database, it, "写作")) for it, _ in (first, second)]
    course_named(database, first[0], "物理")
    groups = [("王芳", course) for course in ("数学", "物理", "英语", "写作")]
    analysis_id = analysed(database, officer, responses(*groups))

    plan = sharing.plan(database, officer, analysis_id)
    assert sorted(match.group.name for match in plan.matched) == [
        *("王芳（文学院） · 英语", "王芳（理学院） · 数学", "王芳（理学院） · 物理")
    ]
    (asked,) = plan.asked
    stray = Answers(picks={asked.number: first[1]})
    assert len(sharing.plan(database, officer, analysis_id, stray).matched) == 3

    sharing.publish(database, officer, analysis_id, Answers(picks={asked.number: shared[1][1]}))

    assert [len(shown(database, *each)) for each in (first, second, *shared)] == [1, 1, 0, 1]
    assert sharing.plan(database, officer, analysis_id).missed == []  # it keeps the answer


def test_staff_numbers_tell_namesakes_apart_without_their_zeros(database, officer, teach):
    first, second = teach("王芳", username="0071"), teach("王芳", username="0072")
    teach("李明", username="0073")
    teach("赵敏")
    others = [("李明", "99", "数学"), ("赵敏", "81", "数学"), ("赵敏", "82", "物理")]
    headings = "任课教师,工号,课程名称"
    content = responses(("王芳", "72", "数学"), *others, headings=headings)
    content += b"\n" + responses(("王芳", "0071", "数学"), count=5).partition(b"\n")[2]

    analysis_id = published(database, officer, content)

    assert [shown(database, *each)[0].count for each in (first, second)] == [5, 12]
    assert misses(sharing.plan(database, officer, analysis_id)) == {
        "李明 · 数学": Miss.OTHER_NUMBER,
        "赵敏（1） · 数学": Miss.NAMESAKES,
        "赵敏（2） · 物理": Miss.NAMESAKES,
    }


def test_a_course_gets_its_own_term(database, officer, teach):
    course, now = teach("王芳"), read_current_term(database)
    groups = ("王芳", "数学", now), ("王芳", "数学", "2020秋")
    dated = published(database, officer, responses(*groups, headings="任课教师,课程名称,学期"))
    undated = analysed(database, officer, responses(("王芳", "数学")))

    assert [each.term for each in shown(database, *course)] == [now]
    assert list(misses(sharing.plan(database, officer, dated))) == ["王芳 · 数学 · 2020-2021-1"]
    assert sharing.plan(database, officer, undated).course_count == 1
    assert sharing.plan(database, officer, undated, Answers("2020秋")).course_count == 0


@on_both_back_ends
def test_a_corrected_file_replaces_the_first(database, officer, teach):
    right, wrong = teach("王芳"), teach("李明")
    first = published(database, officer, responses(("王芳", "数学"), ("李明", "数学")))
    second = analysed(database, officer, responses(("王芳", "数学"), answers=UNHAPPY))
    assert [each[1:] for each in sharing.plan(database, officer, second).earlier] == [(1, 1)]

    sharing.publish(database, officer, second)
    assert [each.score < 50 for each in shown(database, *right)] == [True]
    assert len(shown(database, *wrong)) == 1

    sharing.publish(database, officer, first)
    sharing.publish(database, officer, second, superseded=[first])
    assert shown(database, *wrong) == []
    assert not library.entry(database, officer, first).row.is_shared


def test_a_teacher_has_a_place_among_peers_and_a_small_group_has_nothing(database, officer, teach):
    course, small = teach("王芳"), teach("李明")
    content = responses(*((name, "数学") for name in ("同行甲", "同行乙", "同行丙")))
    for name, count in (("王芳", 10), ("李明", 2)):
        content += (
            b"\n" + responses((name, "数学"), count=count, answers=UNHAPPY).partition(b"\n")[2]
        )
    published(database, officer, content)

    place = shown(database, *course)[0].place
    assert (place.rank, place.of) == (4, 4)
    assert "同行甲" not in repr(course_ratings.standing(database, *course))
    assert [(each.withheld, each.score) for each in shown(database, *small)] == [(True, None)]


def test_a_teachers_own_file_is_theirs_alone_and_no_evidence(database, officer, teach):
    teacher, course_id = teach("王芳")
    analysed(database, teacher, responses(("王芳", "数学"), count=5), course_id)
    own = analysed(database, teacher, responses(("王芳", "数学")), course_id)

    assert [each.count for each in shown(database, teacher, course_id)] == [12]
    assert [each.row.id for each in library.entries(database, teacher, course_id)] == [own]
    assert shown(database, officer, course_id) == library.entries(database, officer, None) == []
    with pytest.raises(Conflict):
        sharing.publish(database, teacher, own)


def test_an_example_reaches_no_course(database, officer, teach):
    teacher, course_id = teach("教师甲", "高等数学")
    example = library.try_example(database, officer, Kind.RATINGS, None)
    library.try_example(database, teacher, Kind.RATINGS, course_id)
    work_off(database)

    assert shown(database, teacher, course_id) == []
    with pytest.raises(Conflict):
        sharing.publish(database, officer, example)


def test_a_model_serves_its_department_once_it_is_offered(database, teach):
    officer = add_staff(database, "officer", "officer", "理学院")
    inside, outside = teach("王芳", department="理学院"), teach("李明", department="文学院")
    last_term, this_term = examples.LAST_TERM.read_bytes(), examples.THIS_TERM.read_bytes()
    model_id = analysed(database, officer, last_term, None, Kind.TRAINING, target=examples.TARGET)
    assert library.models_for(database, *inside) == []

    sharing.offer_model(database, officer, model_id)

    run = analysed(database, inside[0], this_term, inside[1], Kind.PREDICTION, model_id)
    assert library.entry(database, inside[0], run).has_report
    with pytest.raises(BadInput, match="Choose a model"):
        uploaded(database, outside[0], this_term, outside[1], Kind.PREDICTION, model_id)


def test_a_course_is_not_deleted_with_its_teachers_analyses(database, officer, teach):
    teacher, course_id = teach("王芳")
    uploaded(database, teacher, responses(("王芳", "数学")), course_id)
    with pytest.raises(Conflict, match="analyses"):
        corrections.delete_unused(database, officer, course_id)
