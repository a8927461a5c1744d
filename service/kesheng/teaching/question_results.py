"""What staff may see of the answers to a lesson's questions."""

from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import BaseModel, Field
from sqlalchemy import update
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.feedback import answers, texts
from kesheng.feedback.lessons import lesson_for
from kesheng.feedback.questions import Question, questions_of
from kesheng.feedback.readings import as_counted, by_respondent
from kesheng.feedback.release import is_group
from kesheng.opinion.group_labels import label_groups
from kesheng.opinion.quotes import Mention, choose_quotes, count_respondents
from kesheng.opinion.reader import OpinionReader
from kesheng.store.database import Database
from kesheng.store.question_schema import QuestionKind, QuestionRow
from kesheng.store.schema import CommentRow
from kesheng.text.masking import mask
from kesheng.text.normalize import normalize

GROUPS_ON_A_SLIDE = 8


class ShownAnswer(BaseModel):
    id: str = Field(description="Random.")
    text: str = Field(description="Masked.")


class Result(BaseModel):
    """A result is one choice, or one group of open answers that mean the same."""

    label: str
    count: int = Field(description="Of respondents.")
    quotes: tuple[str, ...] = Field(default=(), description="Up to three, each from another.")
    answers: tuple[ShownAnswer, ...] = ()


class QuestionResults(Question):
    repeats: bool = Field(description="The course's next lesson asks it too.")
    received: int = Field(description="Answers accepted, whatever became of them.")
    count: int = Field(description="Respondents whose answers are released. 0 if too few are.")
    mean: float | None = Field(description="Of a scale, from 1 to 5.")
    results: list[Result] = Field(
        description="Each choice in order or, after closing, the groups, the largest first."
    )

    @classmethod
    def of(cls, row: QuestionRow) -> Self:
        """Give its released figures, without any words of students'."""
        shown = answers.figures(row)
        counts = [shown.counts[choice] for choice in row.choices] if shown else []
        points = sum(point * count for point, count in enumerate(counts, 1))
        has_mean = row.kind is QuestionKind.SCALE and shown
        return cls(
            **dict(Question.of(row)),
            repeats=row.repeats,
            received=row.received,
            count=shown.count if shown else 0,
            mean=round(points / sum(counts), 2) if has_mean else None,
            results=[Result(label=it, count=n) for it, n in zip(row.choices, counts, strict=False)],
        )

    def for_the_class(self, min_group: int) -> list[Result]:
        """Classmates would know one student's words, so only a group's label is projected."""
        if self.kind is not QuestionKind.OPEN:
            return self.results
        return [it for it in self.results if is_group(it.count, min_group)][:GROUPS_ON_A_SLIDE]


def figures_of(session: Session, lesson_id: str) -> list[QuestionResults]:
    return list(map(QuestionResults.of, questions_of(session, lesson_id)))


def read_results(
    database: Database, reader: OpinionReader, staff: Staff, lesson_id: str
) -> list[QuestionResults]:
    """Answers are grouped when they are first read."""
    with database.reading() as session:
        lesson = lesson_for(session, staff, lesson_id)
        found = [
            (row, row.groups, texts.questions_answers(session, row))
            for row in questions_of(session, lesson.id)
        ]
    results = []
    for question, kept, shown in found:
        results.append(QuestionResults.of(question))
        if shown:
            groups = kept["ids"] if kept and _covers(kept["ids"], shown) else None
            groups = groups or _group(database, reader, question, shown)
            results[-1].results = _described(question, groups, shown)
    if any(shown for *_, shown in found):
        with database.writing() as session:
            audit.record(session, staff, audit.Action.READ_ANSWERS, lesson)
    return results


def answers_of(session: Session, lesson_id: str) -> list[QuestionResults]:
    """List every open answer as a result of its own, for a spreadsheet."""
    listed = []
    for question in questions_of(session, lesson_id):
        listed.append(QuestionResults.of(question))
        shown = texts.questions_answers(session, question)
        listed[-1].results += [Result(label=_masked(each), count=1) for each in shown]
    return listed


def _covers(groups: Iterable[Iterable[str]], shown: Iterable[CommentRow]) -> bool:
    """A withdrawal leaves the groups as they are, so they do not shift under a teacher's reply."""
    return {each.receipt_digest for each in shown} <= {each for ids in groups for each in ids}


def _group(
    database: Database, reader: OpinionReader, question: QuestionRow, shown: Sequence[CommentRow]
) -> list[list[str]]:
    from kesheng.opinion.meaning import group_by_meaning  # which adds a second to a start

    found = group_by_meaning(question.text, list(map(_masked, shown)), reader)
    groups = [[shown[index].receipt_digest for index in group] for group in found]
    with database.writing() as session:
        still_shown = update(QuestionRow).filter_by(id=question.id, shows_answers=True)
        session.execute(still_shown.values(groups={"ids": groups}))
    return groups


def _described(
    question: QuestionRow, groups: Iterable[Iterable[str]], shown: Sequence[CommentRow]
) -> list[Result]:
    said = {
        row.receipt_digest: Mention(respondent, text := _masked(row), normalize(text), 1)
        for respondent, rows in enumerate(by_respondent(shown).values())
        for row in rows
    }
    left = filter(None, ({each: said[each] for each in ids if each in said} for ids in groups))
    largest_first = sorted(left, key=lambda group: -count_respondents(group.values()))
    words = [[each.text for each in group.values()] for group in largest_first]
    return [
        Result(
            label=label,
            count=count_respondents(group.values()),
            quotes=choose_quotes(group.values()),
            answers=[ShownAnswer(id=key, text=each.text) for key, each in group.items()],
        )
        for label, group in zip(label_groups(question.text, words), largest_first, strict=True)
    ]


def _masked(answer: CommentRow) -> str:
    return mask(as_counted(answer).text)
