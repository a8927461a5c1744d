from datetime import timedelta

import pytest
from sqlalchemy import select

from kesheng.errors import Conflict
from kesheng.feedback.comments import withdraw
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from kesheng.settings import Settings
from kesheng.store.schema import CommentRow
from tests.service_helpers import (
    COMPLAINT,
    PRAISE,
    QUESTION,
    catch_up,
    clip,
    close_lesson,
    confirm,
    open_lesson,
    read_score,
    submit,
    sweep,
    work_off,
)


def figures(score):
    return score.model_dump(exclude={"received", "pending", "state"})


def test_live_figures_start_at_six_opinions_and_move_by_threes(database, lesson, send):
    counts = []
    for _ in range(10):
        send(PRAISE)
        counts.append(read_score(database, lesson.id).count)

    assert counts == [0, 0, 0, 0, 0, 3, 3, 3, 6, 6]
    assert close_lesson(database, lesson.id).count == 10


def test_a_withheld_score_shows_nothing_and_says_why(database, lesson, send):
    for _ in range(5):
        send(COMPLAINT)

    score = read_score(database, lesson.id)

    assert (score.received, score.score, score.interval, score.grade) == (5, None, None, None)
    assert (score.sentiment.negative, score.aspects) == (0, ())
    assert "6" in score.withheld


def test_three_opinions_get_their_figures_at_closing(database, lesson, send):
    for text in (PRAISE, PRAISE, PRAISE, QUESTION):
        send(text)

    score = close_lesson(database, lesson.id)

    assert (score.count, score.grade, score.withheld, score.state) == (4, "优秀", None, "closed")


def test_questions_do_not_make_up_a_score(database, lesson, send):
    for text in [COMPLAINT] * 2 + [QUESTION] * 8:
        send(text)

    score = close_lesson(database, lesson.id)

    assert (score.count, score.score) == (0, None)
    assert "Fewer than 3" in score.withheld


def test_one_respondent_is_not_a_group_and_has_one_vote(database, lesson, send):
    for _ in range(8):
        send(COMPLAINT, Visitor(phone="one phone"))
    assert read_score(database, lesson.id).withheld
    other = open_lesson(database, "高等数学", "第二讲")
    for text in (COMPLAINT, PRAISE, PRAISE):
        submit(database, other.id, Submission(text))

    send(PRAISE)
    send(PRAISE)

    assert close_lesson(database, lesson.id).score == close_lesson(database, other.id).score


def test_closing_erases_what_leads_to_a_phone(database, lesson, send):
    def links():
        with database.reading() as session:
            rows = session.execute(select(CommentRow.respondent, CommentRow.speaker))
            return {link for row in rows for link in row}

    for phone in "abcc":
        send(PRAISE, Visitor(phone))
    while_open = links()
    assert len(while_open) == 6
    assert while_open.isdisjoint("abc")

    close_lesson(database, lesson.id)

    assert links().isdisjoint(while_open)


@pytest.mark.parametrize(
    "change", [withdraw, lambda database, receipt: confirm(database, receipt, COMPLAINT)]
)
def test_one_students_second_thoughts_do_not_move_the_figures(database, lesson, send, change):
    receipts = [send(PRAISE) for _ in range(6)]
    before = figures(read_score(database, lesson.id))

    for receipt in receipts:
        change(database, receipt)
        assert figures(read_score(database, lesson.id)) == before


def test_a_withdrawal_leaves_the_figures_with_the_next_snapshot(database, lesson, send):
    for receipt in [send(COMPLAINT) for _ in range(6)]:
        withdraw(database, receipt)
    for _ in range(3):
        send(PRAISE)

    score = close_lesson(database, lesson.id)

    assert (score.count, score.sentiment.negative) == (3, 0)


def test_the_last_snapshot_waits_for_pending_audio(database, lesson, send, whisper):
    send(PRAISE)
    send(PRAISE)
    send(clip("complaint_pace").path.read_bytes())

    closing = close_lesson(database, lesson.id)
    with pytest.raises(Conflict):
        send(PRAISE)
    work_off(database, whisper)
    catch_up(database)
    closed = read_score(database, lesson.id)

    assert (closing.state, closing.pending, closing.count) == ("closing", 1, 0)
    assert (closed.state, closed.pending, closed.sentiment.negative) == ("closed", 0, 1)


def test_closing_again_changes_nothing(database, lesson, send):
    for _ in range(4):
        send(PRAISE)
    first = close_lesson(database, lesson.id)

    assert close_lesson(database, lesson.id) == first


def test_a_lesson_closes_itself(database, lesson, send):
    for _ in range(3):
        send(PRAISE)

    sweep(database, lesson.closes_at - timedelta(seconds=1))
    assert read_score(database, lesson.id).state == "open"
    catch_up(database, lesson.closes_at)
    assert read_score(database, lesson.id).count == 3


def test_an_overdue_lesson_takes_no_comment_even_before_the_sweep(database):
    overdue = open_lesson(database, settings=Settings(lesson_open_minutes=1e-9))

    with pytest.raises(Conflict):
        submit(database, overdue.id, Submission(PRAISE))
