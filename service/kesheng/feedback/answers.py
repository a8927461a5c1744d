"""Applies the release rule to each question's answers, as `snapshots` does to a lesson's comments.

Answers that make no group are never shown. In the course's pool they would lack their question,
and with it they would name their lesson.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from pydantic import BaseModel
from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from kesheng.feedback import waiting
from kesheng.feedback.readings import IS_SETTLED, by_respondent, has_vote
from kesheng.feedback.release import is_group
from kesheng.store.question_schema import QuestionRow
from kesheng.store.schema import CommentRow, LessonRow, LessonState, Review

_ALL, _BEARING = "respondents", "respondents/with a choice or words"


class Figures(BaseModel):
    """A question stores this much of its released answers, and it outlasts them."""

    count: int  # of respondents
    counts: dict[str, int]  # for each choice


def figures(question: QuestionRow) -> Figures | None:
    return Figures.model_validate(question.snapshot) if question.snapshot else None


def released_answers(question_id: str) -> Select[CommentRow]:
    """Select them in the order of their random ids."""
    released = select(CommentRow).filter_by(question_id=question_id, released=True)
    return released.where(IS_SETTLED).order_by(CommentRow.receipt_digest)


@contextmanager
def recounting(session: Session, comments: Iterable[CommentRow]) -> Iterator[None]:
    """Keep their questions' tallies true while the block changes any answers among these."""
    with ExitStack() as stack:
        counted = (each for each in comments if each.released or each.is_final)
        for question, answers in _by_question(session, counted).items():
            stack.enter_context(_recounting(session, question, answers))
        yield


def follow_change(session: Session, lesson: LessonRow, comments: Iterable[CommentRow]) -> None:
    """Release a group if there is one or, after closing, have the figures match the texts."""
    for question in _by_question(session, comments):
        if question.shows_answers:
            _sum_up(question, lesson)
        elif lesson.state is not LessonState.CLOSED and (
            drawn := waiting.draw_group(session, lesson, question.id)
        ):
            _release(session, question, drawn)
            _take_snapshot(question, lesson)


def release_the_rest(session: Session, lesson: LessonRow) -> None:
    """After reopening, those that subtraction would bare go aside."""
    for question in session.scalars(select(QuestionRow).filter_by(lesson_id=lesson.id)).all():
        rest = waiting.the_rest(session, lesson, question.id)
        was_read = lesson.reopens_until is not None and question.was_shown
        if was_read and not is_group(_count(rest)[_BEARING], lesson.min_group):
            for answer in rest:
                answer.is_aside, answer.respondent = True, None
                answer.speaker = answer.speaker if answer.review is Review.REFERRED else None
        else:
            _release(session, question, rest)
        _sum_up(question, lesson)


def take_off_show(session: Session, lesson: LessonRow) -> None:
    own = update(QuestionRow).filter_by(lesson_id=lesson.id)
    session.execute(own.values(shows_answers=False, groups=None))


def erase_tallies(session: Session, lesson: LessonRow) -> None:
    """One that made no group tells what a student or two chose."""
    session.execute(update(QuestionRow).filter_by(lesson_id=lesson.id).values(tally=None))


def _by_question(
    session: Session, comments: Iterable[CommentRow]
) -> dict[QuestionRow, list[CommentRow]]:
    found: dict[QuestionRow, list[CommentRow]] = {}
    for each in comments:
        if each.question_id and not each.is_aside:
            found.setdefault(session.get_one(QuestionRow, each.question_id), []).append(each)
    return found


@contextmanager
def _recounting(
    session: Session, question: QuestionRow, answers: Collection[CommentRow]
) -> Iterator[None]:
    counted = waiting.counted_with(session, answers)
    others = Counter(question.tally) - _count(session.scalars(counted))
    yield
    question.tally = others + _count(session.scalars(counted))


def _release(session: Session, question: QuestionRow, answers: Collection[CommentRow]) -> None:
    with _recounting(session, question, answers):
        for answer in answers:
            answer.released = True


def _count(answers: Iterable[CommentRow]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for said in by_respondent(answers).values():
        counts.update({_ALL: 1, _BEARING: int(any(map(has_vote, said)))})
        counts.update(f"choice/{each.choice}" for each in said if each.choice is not None)
    return counts


def _sum_up(question: QuestionRow, lesson: LessonRow) -> None:
    _take_snapshot(question, lesson)
    question.shows_answers = question.snapshot is not None


def _take_snapshot(question: QuestionRow, lesson: LessonRow) -> None:
    tally = Counter(question.tally)
    counts = {choice: tally[f"choice/{index}"] for index, choice in enumerate(question.choices)}
    is_shown = is_group(tally[_BEARING], lesson.min_group)
    question.snapshot = Figures(count=tally[_ALL], counts=counts).model_dump() if is_shown else None
    question.was_shown = question.was_shown or is_shown
