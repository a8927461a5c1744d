"""How the reading of a file ended. It quotes no cell, so it outlives the file."""

from typing import Self

from pydantic import BaseModel

from kesheng.analyses.choices import Question
from kesheng.courses.matching import Answers
from kesheng.errors import Message
from kesheng.ratings import GroupResult
from kesheng.store.analysis_schema import Stage
from kesheng.tables.account import Account, Use


class Column(BaseModel):
    """It is a `ColumnUse` whose use is unknown until a reading succeeds."""

    number: int
    name: str
    use: Use | None = None
    detail: Message | None = None


class Outcome(BaseModel):
    # Of the last reading:
    question: Question | None = None
    failure: Message | None = None
    sheets: tuple[str, ...] = ()  # all that the file has
    headings: dict[int, str] = {}  # by number, if it ended with no account of them
    # Of the last that succeeded:
    account: Account | None = None  # an analysis from an older version has none
    target: str | None = None  # that a trained model predicts
    may_leak: bool = False  # that model leans on columns that may give the outcome away
    open_questions: tuple[str, ...] = ()  # whose answers go to the teachers
    own: GroupResult | None = None  # a teacher's questionnaire, on their course
    # Of any:
    has_open_answers: bool = False  # they have been set aside for the reader
    answers: Answers = Answers()  # with which it was last published

    @property
    def stage(self) -> Stage:
        if self.question:
            return Stage.ASKING
        return Stage.FAILED if self.failure and not self.account else Stage.DONE

    @property
    def columns(self) -> list[Column]:
        """List the account's, unless the last reading failed on a sheet with other columns."""
        read = self.account.columns if self.account else ()
        if self.headings.items() <= {(each.number, each.name) for each in read}:
            return [Column(**vars(each)) for each in read]
        return [Column(number=number, name=name) for number, name in self.headings.items()]

    @property
    def may_read_otherwise(self) -> bool:
        """No setting cures a file that cannot be opened."""
        return bool(self.question or self.columns or self.sheets[1:])

    def after(self, earlier: Self) -> Self:
        """A question or a failure leaves the earlier result standing."""
        result = self if self.account else earlier
        return self.model_copy(
            update={
                "sheets": self.sheets or earlier.sheets,
                "account": result.account,
                "target": result.target,
                "may_leak": result.may_leak,
                "open_questions": result.open_questions,
                "own": result.own,
                "has_open_answers": self.has_open_answers or earlier.has_open_answers,
            }
        )
