"""Coverage, the search, the repair list and the term report."""

from functools import partial
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from kesheng.accounts.audit import Action
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.accounts.tokens import digest
from kesheng.courses import corrections
from kesheng.courses.catalogue import course_named
from kesheng.errors import Forbidden
from kesheng.feedback import comments, rulings
from kesheng.feedback.standings import keep_standing
from kesheng.store.model_schema import TermModelRow
from kesheng.store.schema import AuditRow, CourseRow, LessonRow, Ruling
from kesheng.teaching import search as searching
from kesheng.teaching.overview import overview
from kesheng.teaching.repairs import repairs
from kesheng.teaching.scope import scope_of
from kesheng.teaching.term_report import office_report, own_report
from kesheng.web.term_document import term_document
from tests.scripted_readings import (
    COLD_ROOM,
    FLAGGED,
    LATE,
    PRAISE,
    TOO_FAST,
    WISH,
    dictate,
    reading,
    texts,
)
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, app_of, close_lesson, open_lesson, say
from tests.timetable_helpers import imported, undone

SIGNED = reading("我叫张伟，电话13812345678，PPT投影坏了", "complaint", topic="equipment")
INSULT = reading("蠢货老师的投影坏了", "complaint", topic="equipment", concerns=("abuse",))
REPORT = reading("投影坏了还漏电", "complaint", topic="equipment", concerns=("danger",))
NOTHING = reading("无")
TOO_SLOW = reading("讲得太慢了", "complaint", topic="too_slow")  # of the same aspect as TOO_FAST


@pytest.fixture(autouse=True)
def _dictated(monkeypatch):
    dictate(monkeypatch, SIGNED, INSULT, REPORT, NOTHING, TOO_SLOW)


def hold(database, *said, is_closed=True, **options):
    lesson = open_lesson(database, **options)
    receipts = say(database, lesson, *texts(*said))
    if is_closed:
        close_lesson(database, lesson.id)
    return lesson, receipts


def found(database, words, staff=COMMAND_LINE):
    """Follow a search to its end."""
    scope, hits, rest = scope_of(database, staff), [], searching.Position()
    while rest is not None:
        more, rest, _ = searching.search(database, scope, words, rest)
        hits += more
    return hits


def test_participation_counts_the_courses_that_collect_nothing(database):
    teacher = add_staff(database, "甲", department="理学院")
    hold(database, *[PRAISE] * 4, class_size=4, staff=teacher)
    hold(database, PRAISE, course="只有一人", class_size=4, staff=teacher)
    for name in ("化学", "生物"):
        course_named(database, teacher, name)

    seen = overview(database, COMMAND_LINE, only_unstarted=True)

    assert [line.course.name for line in seen.courses] == ["化学", "生物"]
    assert seen.total[1:] == (4, 2, 2, 0, 0.25)
    assert [total for _, total in seen.teachers] == [seen.departments["理学院"]] == [seen.total]


@on_both_back_ends
def test_the_search_and_the_repair_list_have_only_what_is_on_show(database):
    def told():
        places = repairs(database, scope_of(database, COMMAND_LINE)).places
        return {
            (place.room, fault.topic): (fault.comment_count, bool(fault.last_told), fault.quotes)
            for place in places
            for fault in place.faults
        }

    masked = "我叫**，电话***********，PPT投影坏了"
    lesson, (receipt, *_) = hold(database, SIGNED, INSULT, REPORT, *[COLD_ROOM] * 3)
    corrections.set_room(database, COMMAND_LINE, lesson.course_id, " A101 ")
    hold(database, *[SIGNED] * 3, is_closed=False, course="未结束")
    hold(database, SIGNED, course="人太少")
    for said in (SIGNED, PRAISE, PRAISE):
        hold(database, said, course="汇总")

    hits = {hit.course.name: (hit.comment.text, hit.lesson) for hit in found(database, "坏了 ppt")}
    assert hits["汇总"] == (masked, None)
    assert (hits.keys(), hits["高等数学"][1].id) == ({"汇总", "高等数学"}, lesson.id)
    assert [len(found(database, it)) for it in ("投影", "叫**", "张伟", "138", "%")] == [
        2,
        2,
        0,
        0,
        0,
    ]
    assert told() == {
        ("A101", "equipment"): (1, True, [masked]),
        ("A101", "temperature"): (3, True, [COLD_ROOM.text]),
        ("", "equipment"): (1, False, [masked]),
    }
    dean = add_staff(database, "dean", "dean", "文学院")
    assert not found(database, "投影", dean)
    assert not repairs(database, scope_of(database, dean)).places
    with pytest.raises(Forbidden):
        scope_of(database, dean, department="理学院")
    with database.reading() as session:
        searches = select(AuditRow.subject).filter_by(action=Action.SEARCH_COMMENTS.value)
        assert session.scalar(searches.filter_by(actor="dean")).endswith(": 投影")

    comments.withdraw(database, receipt)
    assert [hit.course.name for hit in found(database, "投影")] == ["汇总"]
    assert ("A101", "equipment") not in told()


def test_voiding_a_lesson_does_not_tell_which_pooled_comment_was_its_own(database):
    lesson, *_ = (hold(database, said)[0] for said in (COLD_ROOM, PRAISE, PRAISE))
    rulings.rule(database, COMMAND_LINE, lesson.id, Ruling.VOIDED, "试探")

    (place,) = repairs(database, scope_of(database, COMMAND_LINE)).places
    assert [fault.comment_count for fault in place.faults] == [1]


def test_a_search_that_takes_many_turns_finds_each_comment_once(database, monkeypatch):
    monkeypatch.setattr(searching, "COMMENTS_PER_PAGE", 2)
    monkeypatch.setattr(searching, "TURN_S", -1)
    receipts = [it for name in "甲乙" for it in hold(database, *[TOO_FAST] * 5, course=name)[1]]

    assert sorted(it.comment.id for it in found(database, "快")) == sorted(map(digest, receipts))


def test_a_timetable_gives_a_course_each_of_its_rooms_and_undoing_takes_them_back(database):
    def room():
        return overview(database, COMMAND_LINE).courses[0].course.room

    imported(database, "课程名称,教师姓名,上课地点\n高数,甲,待定")
    assert room() == ""
    rooms = imported(database, "课程名称,教师姓名,教室\n高数,甲,B2;B2\n高数,甲,A1\n高数,甲,")
    assert room() == "A1、B2"
    assert imported(database, "课程名称,教师姓名\n高数,甲") is None
    undone(database, rooms)
    assert room() == ""


def test_a_report_tells_of_problems_and_moves_and_of_what_it_cannot_compare(database):
    teacher, other = (add_staff(database, it, department="理学院") for it in "甲乙")
    old, _ = hold(database, *[TOO_FAST] * 10, staff=teacher)
    with database.writing() as session:
        session.execute(update(CourseRow).values(term="2020-2021-1"))
        row = session.get_one(LessonRow, old.id)
        row.snapshot = {**row.snapshot, "model_version": "old", "faults": None}
        session.add(TermModelRow(term="2020-2021-1", version="old"))
        keep_standing(session, old.course_id)
    hold(database, *[PRAISE] * 10, WISH, WISH, staff=teacher)
    for said in (TOO_FAST, PRAISE):
        hold(database, *[said] * 10, course="物理", staff=other)

    school, own = (
        office_report(database, scope_of(database, COMMAND_LINE)),
        own_report(database, teacher),
    )

    assert school.problems == [("too_fast", 1, 1)]
    moves = [
        (it.placed.course.name, it.points > 0, it.since and it.since.name) for it in school.moves
    ]
    assert moves == [("物理", True, None), ("高等数学", True, "2020-2021-1")]
    assert [term.has_other_model for term in school.earlier] == [True]
    assert (own.problems, len(own.moves), own.term.total.course_count) == ([], 1, 1)
    before = own_report(database, teacher, "2020-2021-1")
    assert (before.problems, before.term.courses[0].standing.unitemised) == ([], 1)


FAULTING = TOO_FAST, LATE, WISH
FEW = st.lists(st.sampled_from([PRAISE, *FAULTING]), max_size=2)


def test_no_report_depends_on_what_fewer_than_a_group_said(database):
    """Two departments hear the same but for a few voices, so their reports must be the same."""
    app, numbers = app_of(database), count()

    def reports(shared, unreleased, too_few, fault, aside):
        name = f"学院{next(numbers)}"
        teacher = add_staff(database, name, department=name)
        held = partial(hold, database, class_size=10, staff=teacher)
        held(*shared, *[PRAISE] * 3, aside)
        held(*too_few)
        held(*unreleased, is_closed=False)
        held(*[PRAISE] * 3, *fault, course="物理")
        made = (
            own_report(database, teacher),
            office_report(database, scope_of(database, COMMAND_LINE, "", name)),
        )
        with app.test_request_context():
            documents = repr([term_document(each, "") for each in made])
        return documents.replace(name, ""), made[0].problems

    @settings(max_examples=3, deadline=None, suppress_health_check=list(HealthCheck), database=None)
    @given(st.lists(st.sampled_from(FAULTING), min_size=3, max_size=4), FEW, FEW, st.integers(1, 2))
    def check(shared, unreleased, too_few, few):
        report = FLAGGED["harassment"]
        one, problems = reports(shared, unreleased, too_few, [TOO_FAST] * few, report)
        assert one == reports(shared, [], [], [TOO_SLOW] * few, NOTHING)[0]
        assert len(problems) == sum(shared.count(each) >= 3 for each in FAULTING)

    check()
