"""Who is served next when there is more work than workers."""

from functools import partial

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.feedback.intake import Submission
from kesheng.lectures import cutting
from kesheng.lectures.library import read_lecture
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    PRAISE,
    Scripted,
    Worker,
    clip,
    open_lesson,
    read_receipt,
    report_a_worker,
    run_next,
    submit,
    upload_lecture,
    waiting_jobs,
)

pytestmark = on_both_back_ends

AUDIO = clip("praise_practical").path.read_bytes()


def order_of_finishing(database, names, status_of):
    finished = []
    while waiting_jobs(database):
        run_next(database, Scripted(PRAISE))
        finished += [each for each in names if each not in finished and status_of(each) == "done"]
    return "".join(names[each] for each in finished)


def test_a_small_class_takes_turns_with_a_large_one_that_came_first(database):
    large, small = open_lesson(database, "思政"), open_lesson(database, "古典学")
    names = {submit(database, large.id, Submission(AUDIO)): "L" for _ in range(6)}
    names |= {submit(database, small.id, Submission(AUDIO)): "s" for _ in range(2)}

    order = order_of_finishing(database, names, lambda each: read_receipt(database, each).status)

    assert order == "LLsLsLLL"


def seconds_left(database, lecture_id):
    return read_lecture(database, COMMAND_LINE, lecture_id).seconds_left


def test_a_lecture_passes_another_courses_pile(database):
    busy, other = (open_lesson(database, name).course_id for name in ("思政", "古典学"))
    names = {upload_lecture(database, busy, AUDIO): "B" for _ in range(4)}
    names[upload_lecture(database, other, AUDIO)] = "o"
    with Worker(database, kinds=[cutting.OPEN]) as worker:
        while worker.run_next():
            pass
    report_a_worker(database, speed=1)
    foretold = "".join(names[each] for each in sorted(names, key=partial(seconds_left, database)))

    order = order_of_finishing(
        database, names, lambda each: read_lecture(database, COMMAND_LINE, each).status
    )

    assert order == foretold == "BBoBB"
