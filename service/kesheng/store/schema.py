"""The tables of people, courses, lessons and comments, and what all tables share.

A comment's row holds no time, order, name or address.
"""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    ColumnElement,
    DateTime,
    Dialect,
    Enum,
    ForeignKey,
    Index,
    MetaData,
    TypeDecorator,
    column,
    func,
    true,
)
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedColumn, mapped_column, relationship

from kesheng.errors import Message
from kesheng.store.clock import clock
from kesheng.store.text import StorableText

PAGE_BYTES = 4096


def random_id() -> str:
    return secrets.token_hex(12)


def utc_now() -> datetime:
    return clock.now()


def spacer_column(size_bytes: int = PAGE_BYTES) -> MappedColumn[bytes]:
    """Put zeros before a student's words or voice, so that these can really be erased.

    When SQLite rebalances a table it leaves stray copies of each row's first bytes, up to a page
    of them, which `secure_delete` misses. The rest of a row is never copied.
    """
    return mapped_column(default=bytes(size_bytes), deferred=True)


def index_where_set(name: str, *more: str) -> Index:
    """Index the few rows in which a column is not null."""
    is_set = column(name).is_not(None)
    return Index(None, name, *more, sqlite_where=is_set, postgresql_where=is_set)


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite forgets a time's zone, so every time is stored as UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


class StoredMessage(TypeDecorator[Message]):
    """A failure keeps its words and values apart, to be translated for whoever reads it."""

    impl = StorableText
    cache_ok = True

    def process_bind_param(self, value: Message | None, dialect: Dialect) -> str | None:
        return json.dumps(asdict(value), ensure_ascii=False) if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> Message | None:
        return Message.from_dict(json.loads(value)) if value else None


class LessonState(StrEnum):
    OPEN = "open"
    CLOSING = "closing"  # takes no more comments, but some are still pending or to be reread
    CLOSED = "closed"


class Status(StrEnum):
    PENDING = "pending"
    DONE = "done"
    NO_SPEECH = "no_speech"
    FAILED = "failed"


class Role(StrEnum):
    ADMINISTRATOR = "administrator"
    HEAD = "head"  # of the quality office: an officer who also invites teachers
    OFFICER = "officer"
    DEAN = "dean"  # reads what an officer reads, and changes nothing
    COUNSELLOR = "counsellor"  # handles cases, and sees no figures of other people's courses
    SUPERVISOR = "supervisor"  # observes classes, and reads nothing that students sent
    TEACHER = "teacher"


class Purpose(StrEnum):
    """A purpose is what a token lets its holder do."""

    API = "api"  # as an administrator
    SUBMIT = "submit"  # follow one room and send comments, as a recorder does
    METRICS = "metrics"  # read /metrics, and nothing else
    SIGN_IN = "sign_in"  # a browser's session
    SIGN_IN_LINK = "sign_in_link"  # start a session without a password, in the demo
    INVITATION = "invitation"  # choose a password, once
    SETUP = "setup"  # create the first administrator, once


class Review(StrEnum):
    """This is who may read a comment that was flagged, or that someone has redirected."""

    REFERRED = "referred"  # only the school's case handlers. The lesson counts an empty answer
    HIDDEN = "hidden"  # it counts, but the teacher does not read it
    CLEARED = "cleared"  # the teacher too, whatever the flags say


class Pool(StrEnum):
    """This is where a comment stands that its own lesson cannot show."""

    WAITING = "waiting"
    RELEASED = "released"


class Suspicion(StrEnum):
    OVER_CLASS = "over_class"
    OVER_USUAL = "over_usual"
    SAME_TEXT = "same_text"
    NO_PAGE = "no_page"


class Ruling(StrEnum):
    CLEARED = "cleared"
    VOIDED = "voided"


class Mark(StrEnum):
    """This is where a teacher's claim that a comment was misread stands."""

    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    LEARNED = "learned"


class Row(DeclarativeBase):
    # SQLite can alter only those constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: StorableText,
        datetime: UtcDateTime,
        Message: StoredMessage,
        dict[str, Any]: JSON(none_as_null=True),
        StrEnum: Enum(StrEnum, native_enum=False, length=16),
    }


class SecretRow(Row):
    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[bytes]


class SchoolValueRow(Row):
    """Every machine reads here what the school has set on its pages, or what a sweep noted."""

    __tablename__ = "school_values"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[dict[str, Any]]


class SharedFileRow(Row):
    """Machines that share no disk keep each file of the school's opinion model here."""

    __tablename__ = "shared_files"

    path: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str]
    data: Mapped[bytes]


class UserRow(Row):
    __tablename__ = "users"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    username: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    role: Mapped[Role]
    department: Mapped[str]  # an officer without one oversees them all
    more_departments: Mapped[Sequence[str]] = mapped_column(JSON, default=())
    password_hash: Mapped[str | None]
    # The username under which the school's sign-in has let them in. A new name needs new proof.
    school_number: Mapped[str] = mapped_column(default="")
    active: Mapped[bool] = mapped_column(default=True)
    handles_cases: Mapped[bool] = mapped_column(default=False)
    # A case from a file may know its teacher by nothing but one of these.
    former_names: Mapped[Sequence[str]] = mapped_column(JSON, default=())

    @hybrid_property
    def uses_school_sign_in(self) -> bool:
        return self.school_number == self.username

    @property
    def has_way_in(self) -> bool:
        return bool(self.password_hash) or self.uses_school_sign_in


class FormerAccountRow(Row):
    """This is what can prove a merged account someone's, until they have claimed it."""

    __tablename__ = "former_accounts"

    id: Mapped[str] = mapped_column(primary_key=True)  # the one that it had as a user
    kept_id: Mapped[str] = mapped_column(ForeignKey("users.id"), index=True)
    username: Mapped[str]
    password_hash: Mapped[str | None]
    school_number: Mapped[str]


class AuditRow(Row):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=utc_now)
    actor: Mapped[str]  # the username at the time
    user_id: Mapped[str | None] = mapped_column(index=True)
    is_by_office: Mapped[bool] = mapped_column(default=False)  # by an officer or the head
    action: Mapped[str]
    subject: Mapped[str]
    subject_in_chinese: Mapped[str | None]  # if it has words of ours, so that a search finds them


class TokenRow(Row):
    __tablename__ = "tokens"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    purpose: Mapped[Purpose]
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    expires_at: Mapped[datetime | None] = mapped_column(index=True)

    user: Mapped[UserRow | None] = relationship(lazy="joined")


class WrongGuessRow(Row):
    """Several servers count the recent wrong codes or passwords of each source here."""

    __tablename__ = "wrong_guesses"

    key: Mapped[str] = mapped_column(primary_key=True)  # a keyed hash of the address or username
    count: Mapped[int]
    expires_at: Mapped[datetime]


class TaskRow(Row):
    """A task is long work that a member of staff has started, such as an import."""

    __tablename__ = "tasks"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    kind: Mapped[str]  # of its job
    staff: Mapped[dict[str, Any]]
    options: Mapped[dict[str, Any]]
    status: Mapped[Status] = mapped_column(default=Status.PENDING)
    progress: Mapped[float] = mapped_column(default=0)  # from 0 to 1
    outcome: Mapped[dict[str, Any] | None]
    failure: Mapped[Message | None]
    expires_at: Mapped[datetime]


class TaskFileRow(Row):
    """This holds what a task works on and, once it is done, any file that it made."""

    __tablename__ = "task_files"

    task_id: Mapped[str] = mapped_column(
        ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True
    )
    spacer: Mapped[bytes] = spacer_column()
    data: Mapped[bytes]


class CourseRow(Row):
    """A course is one teacher's part in a class, in one term. Its lessons count for them."""

    __tablename__ = "courses"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    name: Mapped[str]
    section: Mapped[str] = mapped_column(default="")  # tells classes of one name apart
    code: Mapped[str] = mapped_column(default="")  # the registrar's
    kind: Mapped[str] = mapped_column(default="")  # as the registrar words it, such as 必修
    room: Mapped[str] = mapped_column(default="")  # or rooms, as in A101、B202
    times: Mapped[str] = mapped_column(default="")  # the timetable's: see courses/meetings.py
    term: Mapped[str] = mapped_column(index=True)
    department: Mapped[str]
    teacher_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"), index=True)
    colleague_id: Mapped[str | None] = mapped_column(index=True)  # with whom it is shared
    is_in_timetable: Mapped[bool] = mapped_column(default=False)
    is_archived: Mapped[bool] = mapped_column(default=False)  # it takes no more lessons
    # Nobody sees it. It only holds deleted lessons, to which a report may have come.
    is_deleted: Mapped[bool] = mapped_column(default=False)
    class_size: Mapped[int | None]
    size_is_official: Mapped[bool] = mapped_column(default=False)
    vocabulary: Mapped[str] = mapped_column(default="", deferred=True)  # a word a line
    standing: Mapped[str | None] = mapped_column(deferred=True)  # see feedback/standings.py

    teacher: Mapped[UserRow | None] = relationship(lazy="joined")

    @property
    def title(self) -> str:
        return f"{self.name} {self.section}".strip()

    @property
    def coded_title(self) -> str:
        return f"{self.title} {self.code}".strip()

    @property
    def hotwords(self) -> tuple[str, ...]:
        return tuple(self.vocabulary.splitlines())


# Were the others indexed too, SQLite would start from them and read every comment that they have.
_IS_HIDDEN = column("is_hidden") == true()


class LessonRow(Row):
    __tablename__ = "lessons"
    __table_args__ = (
        Index(None, "comments_kept", "closes_at"),
        Index(None, "is_hidden", sqlite_where=_IS_HIDDEN, postgresql_where=_IS_HIDDEN),
        *map(index_where_set, ("suspicion", "request_digest", "import_id")),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), index=True)
    title: Mapped[str]
    room: Mapped[str] = mapped_column(default="")  # of its meeting in the timetable, if known
    room_chosen_at: Mapped[datetime | None]  # by staff, for its microphone. See rooms/stays.py
    class_size: Mapped[int | None]
    awaits_official_size: Mapped[bool] = mapped_column(
        default=False
    )  # its teacher gave it, or nobody
    join_code: Mapped[str] = mapped_column(unique=True)
    secret_key: Mapped[bytes]
    ticket_count: Mapped[int] = mapped_column(default=0)
    needs_sign_in: Mapped[bool] = mapped_column(default=False)  # see feedback/ballots.py
    # Fixed at opening: a later change of settings must not break a promise to these students.
    min_group: Mapped[int]
    state: Mapped[LessonState] = mapped_column(default=LessonState.OPEN, index=True)
    opened_at: Mapped[datetime] = mapped_column(default=utc_now)
    closes_at: Mapped[datetime]
    snapshot: Mapped[dict[str, Any] | None]
    imported: Mapped[bool] = mapped_column(default=False)
    importer_id: Mapped[str | None]  # who may not approve it. None for a token or the command line
    # Its comments came from a file of the course's own teacher, so nobody can vouch for them.
    self_reported: Mapped[bool] = mapped_column(default=False)
    comments_kept: Mapped[bool] = mapped_column(default=True)
    spacer: Mapped[bytes] = spacer_column()
    # It is made when it is first read, and emptied whenever a comment on show changes.
    digest: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    # The model version that read every comment that may count: "" for none yet, None for several.
    read_by: Mapped[str | None] = mapped_column(default="")
    received: Mapped[int] = mapped_column(default=0)
    revision: Mapped[int] = mapped_column(default=0)  # it rises with each change to its comments
    # The released comments' counts as they are now. Staff see only `snapshot`.
    tally: Mapped[dict[str, Any] | None]
    # It is being imported, was deleted, or opened by itself in vain. The sweep erases a hidden
    # import at `closes_at`.
    is_hidden: Mapped[bool] = mapped_column(default=False)
    shows_comments: Mapped[bool] = mapped_column(default=False)  # it is closed, and a group spoke
    # False if it closed before comments kept their shared votes, and some did share one.
    is_recountable: Mapped[bool] = mapped_column(default=True)
    rotates: Mapped[bool] = mapped_column(default=False)  # the code on its projector
    aside_count: Mapped[int] = mapped_column(default=0)  # no page shows it: some are reports
    page_respondents: Mapped[int] = mapped_column(default=0)  # who opened the students' page
    bare_respondents: Mapped[int] = mapped_column(default=0)  # who posted without, and had no token
    usual_voters: Mapped[int | None]
    suspicion: Mapped[Suspicion | None]
    ruling: Mapped[Ruling | None]
    ruling_reason: Mapped[str] = mapped_column(default="")
    is_trial: Mapped[bool] = mapped_column(default=False)
    is_scheduled: Mapped[bool] = mapped_column(default=False)  # it opened by itself
    request_digest: Mapped[str | None]  # of what made it, so that a repeat makes no second one
    first_course_id: Mapped[str | None]  # where it opened, if it has moved since
    import_id: Mapped[str | None]  # shared by the lessons from one file of the school's
    reopens_until: Mapped[datetime | None]  # from its first closing on
    # While its term is reread: the version that has read all of it beside its own, or "" for some.
    reread_by: Mapped[str | None]
    second_snapshot: Mapped[dict[str, Any] | None]  # of its comments' second readings
    answers_received: Mapped[int] = mapped_column(default=0)  # which `received` leaves out

    course: Mapped[CourseRow] = relationship(lazy="joined")

    @property
    def takes_comments(self) -> bool:
        return self.state is LessonState.OPEN and utc_now() < self.closes_at

    @hybrid_property
    def responses(self) -> int:
        return self.received + self.answers_received

    @hybrid_property
    def is_gone(self) -> bool:
        """One that opened by itself and got nothing is in no list, but takes what comes late."""
        return self.is_hidden and not self.is_scheduled

    @is_gone.inplace.expression
    @classmethod
    def _is_gone(cls) -> ColumnElement[bool]:
        return cls.is_hidden & ~cls.is_scheduled

    @hybrid_property
    def awaits_approval(self) -> bool:
        return self.imported and not (self.ruling or self.self_reported or self.is_hidden)

    @awaits_approval.inplace.expression
    @classmethod
    def _awaits_approval(cls) -> ColumnElement[bool]:
        return cls.imported & cls.ruling.is_(None) & ~cls.self_reported & ~cls.is_hidden

    @hybrid_property
    def can_be_reread(self) -> bool:
        """Retention takes a lesson's comments off show as it begins to erase them."""
        is_whole = self.comments_kept and (self.shows_comments or self.snapshot is None)
        is_closed = self.state is LessonState.CLOSED and not self.is_hidden
        return is_closed and is_whole and self.is_recountable

    @can_be_reread.inplace.expression
    @classmethod
    def _can_be_reread(cls) -> ColumnElement[bool]:
        is_whole = cls.comments_kept & (cls.shows_comments | cls.snapshot.is_(None))
        return (cls.state == LessonState.CLOSED) & ~cls.is_hidden & is_whole & cls.is_recountable

    @hybrid_property
    def counts_for_course(self) -> bool:
        """Neither a trial, a script nor one person's file can move the course's score."""
        is_doubted = self.ruling or self.suspicion or self.imported
        is_trusted = self.ruling is Ruling.CLEARED or not is_doubted
        return is_trusted and not (self.is_trial or self.self_reported or self.is_hidden)

    @counts_for_course.inplace.expression
    @classmethod
    def _counts_for_course(cls) -> ColumnElement[bool]:
        is_undoubted = cls.ruling.is_(None) & cls.suspicion.is_(None) & ~cls.imported
        is_trusted = is_undoubted | (cls.ruling == Ruling.CLEARED)
        return is_trusted & ~cls.is_trial & ~cls.self_reported & ~cls.is_hidden


class CommentRow(Row):
    __tablename__ = "comments"
    __table_args__ = (
        Index(None, "lesson_id", "released", "status", "held", "is_aside", "has_vote"),
        *map(index_where_set, ("respondent", "case_id", "fingerprint")),
        *(index_where_set(name, "lesson_id") for name in ("review", "speaker", "pool")),
        index_where_set("question_id", "released"),
        {"sqlite_with_rowid": False},  # hidden row numbers would keep the order of arrival
    )

    receipt_digest: Mapped[str] = mapped_column(primary_key=True)
    lesson_id: Mapped[str] = mapped_column(ForeignKey("lessons.id"))
    respondent: Mapped[str | None]  # shared by comments with one vote. After closing it is random
    status: Mapped[Status] = mapped_column(default=Status.PENDING)
    held: Mapped[bool]
    held_until: Mapped[datetime | None] = mapped_column(index=True)
    released: Mapped[bool] = mapped_column(default=False)
    # A withdrawn comment keeps its emptied row, so that a late retry cannot bring it back.
    withdrawn: Mapped[bool] = mapped_column(default=False)
    review: Mapped[Review | None]
    mark: Mapped[Mark | None] = mapped_column(index=True)
    marked_sentiment: Mapped[str | None]
    spacer: Mapped[bytes] = spacer_column(
        PAGE_BYTES // 4
    )  # the most that it copies without row numbers
    reading: Mapped[dict[str, Any] | None]
    has_vote: Mapped[bool] = mapped_column(default=False)
    case_id: Mapped[str | None]
    # One phone within one course, or else random. It goes once the comment is on show.
    speaker: Mapped[str | None]
    position: Mapped[int | None]  # among its speaker's own comments, until closing
    stands_apart: Mapped[bool] = mapped_column(default=False)  # from its author's report
    is_raised: Mapped[bool] = mapped_column(default=False)  # an officer made it a case
    # It came after closing, or without admission, and is in none of its lesson's counts.
    is_aside: Mapped[bool] = mapped_column(default=False)
    is_sealed: Mapped[bool] = mapped_column(default=False)  # its lesson was reopened after it
    pool: Mapped[Pool | None]
    fingerprint: Mapped[int | None]  # of a long text, until closing
    asks: Mapped[str | None]  # what its question in a file asked for, which rereading needs
    second_reading: Mapped[dict[str, Any] | None]  # while its term is reread
    question_id: Mapped[str | None]  # that it answers, which keeps it out of the lesson's figures
    choice: Mapped[int | None]  # its place among a closed question's. It then has no reading

    lesson: Mapped[LessonRow] = relationship()

    @property
    def is_final(self) -> bool:
        """Say whether its lesson is over, as far as this comment is concerned."""
        return self.is_aside or self.is_sealed or self.lesson.state is LessonState.CLOSED


RESPONDENT = func.coalesce(CommentRow.respondent, CommentRow.receipt_digest)
