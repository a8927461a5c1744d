"""The names and terms that the recogniser should expect in a course's lectures and comments."""

from kesheng.classroom.campus import Campus
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import Staff, course_for
from kesheng.text.glossary import parse_terms


def read_terms(campus: Campus, staff: Staff, course_id: str) -> tuple[str, ...]:
    with campus.database.reading() as session:
        return course_for(session, staff, course_id).terms


def save_terms(campus: Campus, staff: Staff, course_id: str, text: str) -> tuple[str, ...]:
    """For speech that is recognised from now on."""
    terms = parse_terms(text)
    with campus.database.writing() as session:
        course = course_for(session, staff, course_id)
        course.vocabulary = "\n".join(terms)
        audit.record(session, staff, audit.Action.SAVE_VOCABULARY, course)
    return terms
