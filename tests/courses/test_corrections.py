"""Sharing, handing over, merging and renaming, and how a teacher could try to misuse each."""

from functools import partial

import pytest

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.analyses.library import models_for
from kesheng.cases.handling import list_cases
from kesheng.courses import catalogue, corrections, rosters, sharing
from kesheng.errors import BadInput, Conflict, Forbidden
from kesheng.feedback import amendments, lessons, merging
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from kesheng.feedback.pool import pooled_comments
from kesheng.settings import Settings
from kesheng.store.analysis_schema import RatingRow
from kesheng.teaching.overview import overview
from tests.analysis_helpers import published, responses
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_handler,
    add_staff,
    close_lesson,
    confirm,
    open_cases,
    open_lesson,
    say,
    submit,
)
from tests.timetable_helpers import imported


@pytest.fixture
def wang(database):
    return add_staff(database, "wang", department="理学院")


@pytest.fixture
def li(database):
    return add_staff(database, "li", department="理学院")


def taught(database, staff, *texts, course="数学"):
    lesson = open_lesson(database, course, staff=staff)
    say(database, lesson, *texts)
    close_lesson(database, lesson.id)
    return lesson.course_id


def votes(database):
    """Return how many opinions count for each course, as the office sees it."""
    return {
        (
            it.course.teacher and it.course.teacher.username,
            it.course.title,
        ): it.standing.summary.count
        for it in overview(database, COMMAND_LINE).courses
    }


def sees(database, staff):
    return sorted(each.teacher.username for each in catalogue.courses_in_sight(database, staff))


def test_a_shared_lesson_counts_for_whoever_opens_it(database, wang, li):
    course_id = taught(database, wang, *[COMPLAINT] * 3)
    with database.writing() as session:
        rosters.enter(session, COMMAND_LINE, course_id, list("123456"), 3)
    for _click in range(2):
        sharing.share(database, wang, course_id, "li")

    lesson = lessons.open_lesson(database, Settings(), li, course_id)
    say(database, lesson, *[PRAISE] * 4)
    close_lesson(database, lesson.id)

    assert votes(database) == {("wang", "数学"): 3, ("li", "数学"): 4}
    assert (lesson.class_size, rosters.read_roster(database, li, lesson.course_id).is_on) == (
        6,
        True,
    )
    assert sees(database, wang) == sees(database, li) == ["li", "wang"]
    for not_theirs in (models_for, partial(corrections.archive, is_archived=True)):
        with pytest.raises(Forbidden):
            not_theirs(database, li, course_id)
    corrections.rename(database, li, lesson.course_id, "代数", "", "")
    assert votes(database) == {("wang", "代数"): 3, ("li", "代数"): 4}
    sharing.end_sharing(database, li, lesson.course_id)
    assert (sees(database, wang), sees(database, li)) == (["wang"], ["li"])


def test_only_the_office_makes_a_colleagues_part_one_of_the_timetable(database, wang, li):
    imported(database, "课程名称,教师姓名,工号\n数学,wang,wang\n物理,wang,wang")
    for name, by in (("数学", wang), ("物理", COMMAND_LINE)):
        sharing.share(database, by, catalogue.course_named(database, wang, name), "li")

    lines = overview(database, COMMAND_LINE, words="li").courses
    assert {it.course.name: it.is_in_totals for it in lines} == {"数学": False, "物理": True}


def test_sharing_is_no_way_into_a_colleagues_course(database, wang, li):
    taught(database, li, PRAISE)
    imported(database, "课程名称,教师姓名,工号\n物理,li,li")

    for name in ("数学", "物理"):
        course_id = catalogue.course_named(database, wang, name)
        sharing.share(database, wang, course_id, "li")
        with pytest.raises(Conflict, match="other teacher's part"):
            corrections.rename(database, wang, course_id, "别的", "", "")

    assert (sees(database, wang), sees(database, li)) == (["wang"] * 2, ["li"] * 2 + ["wang"] * 2)


@on_both_back_ends
def test_after_a_hand_over_each_keeps_their_own_scores(database, wang, li):
    officer = add_staff(database, "du", "officer")
    course_id, empty_id = (
        taught(database, wang, *[COMPLAINT] * 3),
        catalogue.course_named(database, wang, "物理"),
    )
    unassigned_id = taught(database, COMMAND_LINE, *[PRAISE] * 5, course="化学")
    with pytest.raises(Forbidden):
        merging.hand_over(database, wang, course_id, "li")
    with pytest.raises(BadInput, match="yourself"):
        merging.hand_over(database, officer, unassigned_id, "du")

    for each in (course_id, empty_id, unassigned_id) * 2:
        merging.hand_over(database, officer, each, "li")
    taught(database, li, *[PRAISE] * 4)

    assert votes(database) == {
        ("wang", "数学"): 3,
        ("li", "数学"): 4,
        ("li", "物理"): 0,
        ("li", "化学"): 5,
    }
    assert sees(database, wang) == ["wang"]
    with pytest.raises(Conflict, match="archived"):
        open_lesson(database, "数学", staff=wang)


@on_both_back_ends
def test_a_merge_moves_everything_and_loses_no_result(database, wang, li):
    officer = add_staff(database, "du", "officer")
    kept, gone = (
        taught(database, wang, *[PRAISE] * 3),
        taught(database, wang, *[COMPLAINT] * 4, HARASSMENT, course="高数"),
    )
    other, others = taught(database, wang, course="物理"), taught(database, li, PRAISE)
    published(database, officer, responses(("wang", "高数"), ("wang", "物理")))
    still_open = open_lesson(database, "高数", staff=wang)
    for staff, source, target, cause in (
        (wang, gone, kept, "still open"),
        (officer, others, kept, "one teacher's"),
    ):
        with pytest.raises(Conflict, match=cause):
            merging.merge(database, staff, source, target)
    close_lesson(database, still_open.id)

    for _click in range(2):
        merging.merge(database, wang, gone, kept)

    assert votes(database) == {("wang", "数学"): 8, ("wang", "物理"): 0, ("li", "数学"): 0}
    assert [case.row.course_id for case in list_cases(database, COMMAND_LINE)[0]] == [kept]
    with database.reading() as session:
        assert session.get(RatingRow, kept)
    with pytest.raises(Conflict, match="questionnaire"):
        merging.merge(database, wang, other, kept)


def test_one_phone_is_one_student_in_a_merged_pool(database, wang):
    def speak(lesson, *phones, **options):
        for phone in phones:
            submit(database, lesson.id, Submission(COMPLAINT, visitor=Visitor(phone), **options))
        close_lesson(database, lesson.id)
        with database.reading() as session:
            return len(pooled_comments(session, kept.course_id))

    kept, gone = (open_lesson(database, name, staff=wang) for name in ("数学", "高数"))
    assert speak(kept, "a") == speak(gone, "a", "b") == 0
    merging.merge(database, wang, gone.course_id, kept.course_id)

    assert speak(open_lesson(database, "数学", staff=wang), "b") == 0
    assert speak(open_lesson(database, "数学", staff=wang), "c") == 5


def test_a_teacher_cannot_choose_where_a_score_is_ranked(database, wang):
    imported(database, "课程名称,教师姓名,工号,开课单位\n数学,wang,wang,理学院\n语文,乙,yi,文学院")
    listed, own = (catalogue.course_named(database, wang, name) for name in ("数学", "高数"))
    for source, target in ((listed, own), (own, listed)):
        with pytest.raises(Conflict, match="only it"):
            merging.merge(database, wang, source, target)
    with pytest.raises(Conflict, match="only it"):
        corrections.rename(database, wang, listed, "代数", "", "")
    for staff in (wang, add_staff(database, "du", "officer", "理学院")):
        with pytest.raises(Forbidden):
            corrections.move(database, staff, own, "2020秋", "文学院")

    corrections.move(database, COMMAND_LINE, own, "2020秋", "文学院")

    (moved,) = overview(database, COMMAND_LINE, "2020-2021-1", "文学院").courses
    assert moved.course.id == own


@pytest.mark.parametrize("change", ["rename", "merge", "unshare", "hand over", "timetable"])
def test_no_correction_opens_a_case_to_one_who_taught_the_class(database, wang, change):
    colleague, handler = add_handler(database, "li"), add_handler(database, "chen")
    table = "课程代码,课程名称,教师姓名,工号\nM1,{0},wang,wang\nM1,{0},li,li"
    imported(database, table.format("数学"))
    course_id, theirs = (
        taught(database, wang, HARASSMENT),
        catalogue.course_named(database, colleague, "数学"),
    )

    match change:
        case "rename":
            corrections.rename(database, COMMAND_LINE, course_id, "代数", "", "")
            corrections.rename(database, COMMAND_LINE, theirs, "几何", "", "")
        case "merge":
            course_id, gone = catalogue.course_named(database, wang, "代数"), course_id
            merging.merge(database, COMMAND_LINE, gone, course_id)
        case "unshare":
            sharing.share(database, colleague, theirs, "wang")
            sharing.end_sharing(database, colleague, theirs)
            corrections.delete_unused(database, COMMAND_LINE, theirs)
        case "hand over":
            merging.hand_over(database, COMMAND_LINE, theirs, add_staff(database, "x").username)
        case "timetable":
            imported(database, table.format("代数"))
    say(database, lessons.open_lesson(database, Settings(), wang, course_id), HARASSMENT)

    assert [len(open_cases(database, each)) for each in (colleague, handler)] == [0, 2]


def test_a_teacher_cannot_keep_a_case_from_its_handler(database, wang):
    handler = add_handler(database, "chen")
    catalogue.course_named(database, handler, "心理健康")
    course_id = taught(database, wang, HARASSMENT)

    with pytest.raises(Conflict, match="quality office"):
        sharing.share(database, wang, course_id, "chen")
    with pytest.raises(Conflict, match="quality office"):
        corrections.rename(database, wang, course_id, "心理健康", "", "")
    with pytest.raises(Conflict, match="quality office"):
        merging.merge(database, wang, catalogue.course_named(database, wang, "心理健康"), course_id)

    assert open_cases(database, handler) == [[HARASSMENT]]


@on_both_back_ends
def test_deleting_a_course_neither_shows_nor_loses_a_late_report(database, wang):
    lesson = open_lesson(database, "数学", staff=wang)
    close_lesson(database, lesson.id)
    receipt = submit(database, lesson.id, Submission(HARASSMENT, audience="school", hold=True))
    amendments.delete_empty(database, wang, lesson.id)

    corrections.delete_unused(database, wang, lesson.course_id)
    confirm(database, receipt)

    (case,), _page = list_cases(database, COMMAND_LINE)
    assert (case.row.teacher_id, case.row.course_title) == (wang.user_id, "数学")
    assert (votes(database), sees(database, wang)) == ({}, [])
    imported(database, "课程名称,教师姓名,工号\n数学,wang,wang")
    assert votes(database) == {("wang", "数学"): 0}
