"""Who is served next when there is more work than workers."""

from kesheng.classroom.comments import read_receipt
from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.lectures.library import read_lecture
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.store import lecture_queries
from tests.classroom_helpers import (
    PRAISE,
    Scripted,
    clip,
    free_jobs,
    open_lesson,
    run_next,
    upload_lecture,
)
from tests.servers import on_both_back_ends

pytestmark = on_both_back_ends

AUDIO = clip("praise_practical").path.read_bytes()


def order_of_finishing(campus, names, status_of):
    finished = []
    while free_jobs(campus):
        run_next(campus, Scripted(PRAISE))
        finished += [each for each in names if each not in finished and status_of(each) == "done"]
    return "".join(names[each] for each in finished)


def test_a_small_class_takes_turns_with_a_large_one_that_came_first(campus):
    large, small = open_lesson(campus, "思政"), open_lesson(campus, "古典学")
    names = {submit(campus, large.id, Submission(AUDIO)): "L" for _ in range(6)}
    names |= {submit(campus, small.id, Submission(AUDIO)): "s" for _ in range(2)}

    order = order_of_finishing(campus, names, lambda each: read_receipt(campus, each).status)

    assert order == "LLsLsLLL"


def test_a_lecture_passes_another_courses_pile(campus):
    busy, other = (open_lesson(campus, name).course_id for name in ("思政", "古典学"))
    names = {upload_lecture(campus, busy, AUDIO): "B" for _ in range(4)}
    names[upload_lecture(campus, other, AUDIO)] = "o"
    with campus.database.reading() as session:
        foretold = "".join(names[each.id] for each in lecture_queries.pending_lectures(session))

    order = order_of_finishing(
        campus, names, lambda each: read_lecture(campus, COMMAND_LINE, each).status
    )

    assert order == foretold == "BBoBB"
