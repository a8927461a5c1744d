"""Who may respond: one phone, one ticket or one enrolled student, known as in a lesson."""

from enum import StrEnum

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from kesheng.courses import rosters
from kesheng.errors import Conflict, Forbidden, KeshengError
from kesheng.feedback import ballots, codes
from kesheng.feedback.joining import Visitor
from kesheng.store.database import Database
from kesheng.store.roster_schema import RosterRow
from kesheng.store.survey_schema import PollRow, ResponseRow
from kesheng.surveys import rows

MAX_RESPONSES_PER_POLL = 5000  # with those withdrawn, each of which may have been a report


class Barrier(StrEnum):
    EARLY = "early"
    CLOSED = "closed"
    SIGN_IN = "sign_in"
    TICKET = "ticket"
    USED_TICKET = "used_ticket"
    FULL = "full"


def response_id(poll: PollRow, visitor: Visitor) -> str:
    """It goes by the phone, so whoever printed a ticket cannot read or replace its response."""
    if visitor.phone is None:
        raise Forbidden("Allow cookies for this site, and reload the page.")
    return codes.keyed(poll, "response", visitor.phone)


def respondent(poll: PollRow, visitor: Visitor) -> str:
    return codes.keyed(poll, "respondent", visitor.ticket_to(poll) or visitor.phone or "")


def barrier(session: Session, poll: PollRow, visitor: Visitor) -> Barrier | None:
    if not poll.survey.takes_responses:
        return Barrier.EARLY if poll.survey.is_early else Barrier.CLOSED
    if session.get(ResponseRow, response_id(poll, visitor)):
        return None
    if poll.needs_sign_in and not visitor.has_ballot_for(poll):
        return Barrier.SIGN_IN
    if poll.ticket_count and not visitor.ticket_to(poll):
        return Barrier.TICKET
    theirs = ResponseRow.poll_id == poll.id, ResponseRow.respondent == respondent(poll, visitor)
    if session.scalar(select(exists().where(*theirs))):
        return Barrier.USED_TICKET
    return Barrier.FULL if poll.received + poll.withdrawn >= MAX_RESPONSES_PER_POLL else None


def admitted(session: Session, poll_id: str, visitor: Visitor) -> PollRow:
    poll = rows.poll_at(session, poll_id)
    if found := barrier(session, poll, visitor):
        raise refusal(found)
    return poll


def refusal(found: Barrier) -> KeshengError:
    match found:
        case Barrier.EARLY:
            return Conflict("This questionnaire has not begun.")
        case Barrier.CLOSED:
            return Conflict("This questionnaire is closed.")
        case Barrier.SIGN_IN:
            return Forbidden("Reload the page, and sign in to answer.")
        case Barrier.TICKET:
            return Forbidden("This questionnaire needs the code from one of its tickets.")
        case Barrier.USED_TICKET:
            return Conflict(
                "This ticket was used on another phone or in another browser. Go on there."
            )
        case Barrier.FULL:
            return Conflict("This course's questionnaire is full. Tell the quality office.")


def take_ballot(database: Database, poll_id: str, student_number: str, phone: str) -> str:
    """It goes by the office's roster as it is now, so a student who was left out can be added."""
    with database.writing() as session:
        poll = rows.poll_at(session, poll_id)
        if not poll.survey.takes_responses:
            raise refusal(Barrier.CLOSED)
        roster = session.get(RosterRow, poll.course_id)
        if not (roster and roster.is_official and rosters.is_enrolled(roster, student_number)):
            raise Forbidden(
                "You are not on this course's roster. If you take the course, ask the academic"
                " affairs office to add you."
            )
        student = rosters.hashed(poll.secret_key, student_number)
        if (taken := ballots.marks_with(poll, poll.ballots_taken, student, phone)) is None:
            raise Conflict(
                "You have already signed in to this questionnaire on another phone or in another"
                " browser. Go on there: if you scanned the code in WeChat, scan it there again."
            )
        poll.ballots_taken = taken
    return codes.ballot(poll, phone)
