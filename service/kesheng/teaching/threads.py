"""What a course's teacher and the office say to each other, in an appeal or a follow-up.

Nothing here changes a figure, and nothing that was said can be changed or removed.
"""

from collections.abc import Sequence
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for
from kesheng.courses.corrections import describe
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.opinion.comment import Document
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow
from kesheng.store.thread_schema import (
    OPEN_STEPS,
    Party,
    Step,
    ThreadEntryRow,
    ThreadKind,
    ThreadRow,
)

MAX_CHARACTERS = 2000

_OPENED_BY = {
    ThreadKind.APPEAL: (Party.TEACHER, Step.APPEALED),
    ThreadKind.FOLLOW_UP: (Party.OFFICE, Step.RAISED),
}
# What each party may do to a thread in each state.
_NEXT_STEPS = {
    (Step.APPEALED, Party.TEACHER): (Step.NOTE, Step.WITHDRAWN),
    (Step.APPEALED, Party.OFFICE): (Step.NOTE, Step.UPHELD, Step.NOT_UPHELD),
    (Step.RAISED, Party.TEACHER): (Step.PLANNED, Step.NOTE),
    (Step.RAISED, Party.OFFICE): (Step.NOTE, Step.CLOSED),
    (Step.PLANNED, Party.TEACHER): (Step.NOTE,),
    (Step.PLANNED, Party.OFFICE): (Step.NOTE, Step.CLOSED),
}
_AUDITED_AS = {
    Step.APPEALED: audit.Action.APPEAL,
    Step.UPHELD: audit.Action.UPHOLD_APPEAL,
    Step.NOT_UPHELD: audit.Action.REJECT_APPEAL,
    Step.WITHDRAWN: audit.Action.WITHDRAW_APPEAL,
    Step.RAISED: audit.Action.RAISE_POINT,
    Step.PLANNED: audit.Action.GIVE_PLAN,
    Step.CLOSED: audit.Action.CLOSE_FOLLOW_UP,
    Step.NOTE: audit.Action.ADD_TO_THREAD,
}


class Subject(Document):
    """A thread is about this. An appeal keeps the disputed figure here, as it stood."""

    about: Literal["lesson", "course", "questionnaire", "aspect", "topic", "other"]
    key: str = ""  # the lesson's id, or the aspect's or topic's key
    title: str = ""  # the lesson's
    score: float | None = None
    is_provisional: bool = False
    is_counted: bool = True  # in the course's score
    place: tuple[int, int] | None = None  # its rank, and among how many
    band: int | None = None

    @property
    def name(self) -> str:
        """A form chooses it by this."""
        return f"{self.about}:{self.key}"


def subject_of(thread: ThreadRow) -> Subject:
    return Subject.model_validate(thread.subject)


def party_of(staff: Staff, course: CourseRow) -> Party | None:
    if staff.owns(course):
        return Party.TEACHER
    return Party.OFFICE if staff.may_review(course) else None


def may_read(staff: Staff, course: CourseRow) -> bool:
    """A colleague who shares the class reads its lessons, but not these."""
    return staff.owns(course) or (staff.reads(course.department) and not staff.teaches(course))


def may_open(staff: Staff, course: CourseRow, kind: ThreadKind) -> bool:
    return course.teacher_id is not None and party_of(staff, course) is _OPENED_BY[kind][0]


def require_opening(staff: Staff, course: CourseRow, kind: ThreadKind) -> None:
    if kind is ThreadKind.FOLLOW_UP:
        staff.require_review_of(course)
    elif not staff.owns(course):
        raise Forbidden("Only the course's own teacher can appeal.")
    if course.teacher_id is None:
        raise Conflict("This course has no teacher yet.")


def next_steps(staff: Staff, thread: ThreadRow) -> tuple[Step, ...]:
    party = party_of(staff, thread.course)
    return _NEXT_STEPS.get((thread.state, party), ()) if party else ()


def awaits(staff: Staff, thread: ThreadRow) -> bool:
    """Say whether the asker owes an answer, or has something to read."""
    party = party_of(staff, thread.course)
    owed = Step.RAISED if party is Party.TEACHER else Step.APPEALED
    return party is not None and (thread.state is owed or thread.unread_by is party)


def thread_for(session: Session, staff: Staff, thread_id: str) -> ThreadRow:
    """In a write transaction its course is locked, which keeps all writers of its threads apart."""
    thread = session.get(ThreadRow, thread_id)
    if thread is None:
        raise NotFound("No appeal or follow-up has this id.")
    if not may_read(staff, course_for(session, staff, thread.course_id)):
        raise Forbidden("Only the course's own teacher may see this.")
    session.refresh(thread)
    return thread


def entries_of(session: Session, thread: ThreadRow) -> Sequence[ThreadEntryRow]:
    entries = select(ThreadEntryRow).filter_by(thread_id=thread.id)
    return session.scalars(entries.order_by(ThreadEntryRow.position)).all()


def start(
    database: Database, staff: Staff, course_id: str, kind: ThreadKind, subject: Subject, text: str
) -> str:
    """Return the thread's id. The same words again get the same thread."""
    text, (party, step) = _checked(text), _OPENED_BY[kind]
    with database.writing() as session:
        course = course_for(session, staff, course_id)
        require_opening(staff, course, kind)
        its_own = select(ThreadRow).filter_by(course_id=course.id, kind=kind)
        for thread in session.scalars(its_own.where(ThreadRow.state.in_(OPEN_STEPS))):
            if subject_of(thread).name == subject.name:
                if entries_of(session, thread)[0].text == text:
                    return thread.id
                if subject.about != "other":
                    raise Conflict("One on this is already open. Add your words to that.")
        stored = subject.model_dump(mode="json")
        thread = ThreadRow(course=course, kind=kind, subject=stored, state=step)
        session.add(thread)
        session.flush()
        _add(session, staff, party, thread, step, text, position=0)
        return thread.id


def reply(database: Database, staff: Staff, thread_id: str, step: Step, text: str) -> None:
    """The same words again do nothing."""
    with database.writing() as session:
        thread = thread_for(session, staff, thread_id)
        if (party := party_of(staff, thread.course)) is None:
            raise Forbidden("Your role does not allow this.")
        text, entries = _checked(text), entries_of(session, thread)
        last = entries[-1]
        if (last.party, last.author, last.step, last.text) == (party, staff.name, step, text):
            return
        if step not in next_steps(staff, thread):
            raise Conflict("That cannot be done now, so nothing was saved. Read the record first.")
        _add(session, staff, party, thread, step, text, position=len(entries))


def mark_read(database: Database, staff: Staff, thread_id: str, entry_count: int) -> None:
    """What was added after the `entry_count` that they read stays unread."""
    with database.writing() as session:
        thread = thread_for(session, staff, thread_id)
        is_theirs = thread.unread_by is party_of(staff, thread.course)
        if is_theirs and len(entries_of(session, thread)) == entry_count:
            thread.unread_by = None


def _add(
    session: Session,
    staff: Staff,
    party: Party,
    thread: ThreadRow,
    step: Step,
    text: str,
    *,
    position: int,
) -> None:
    said = {"step": step, "party": party, "author": staff.name, "text": text}
    session.add(ThreadEntryRow(thread_id=thread.id, position=position, **said))
    if step is not Step.NOTE:
        thread.state = step
    if party is Party.OFFICE:
        thread.unread_by = Party.TEACHER
    else:
        thread.unread_by = Party.OFFICE if thread.is_open else None
    audit.record(session, staff, _AUDITED_AS[step], describe(thread.course))


def _checked(text: str) -> str:
    if not (text := text.strip().replace("\r\n", "\n")):
        raise BadInput("Write something first.")
    if len(text) > MAX_CHARACTERS:
        raise BadInput("Write at most {limit:,} characters.", limit=MAX_CHARACTERS)
    return text
