"""What a teacher does around a class: keep a course, open a lesson, and close it."""

from pathlib import Path

from sqlalchemy.orm import Session

from kesheng.classroom import lessons
from kesheng.classroom.campus import Campus
from kesheng.classroom.codes import digest
from kesheng.classroom.comment_files import read_comments
from kesheng.classroom.limits import (
    MAX_COMMENTS_PER_LESSON,
    MAX_IMPORT_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    checked_class_size,
    checked_name,
)
from kesheng.classroom.readings import record_reading
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import Staff, course_for, lesson_for
from kesheng.classroom.standings import keep_standing
from kesheng.classroom.terms import term_at
from kesheng.errors import BadInput, Conflict, TooLarge
from kesheng.opinion.comment import Comment
from kesheng.store import analysis_queries, lecture_queries, lesson_queries, look_ups, staff_queries
from kesheng.store.analysis_schema import RatingRow
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, LessonState, random_id, utc_now


def course_named(campus: Campus, staff: Staff, name: str, class_size: int | None = None) -> str:
    """The id of the asker's course of this name in this term, which is created if need be."""
    name, term = checked_name(name), term_at(utc_now())
    with campus.database.writing() as session:
        own = staff_queries.courses_where(session, term=term, teacher_id=staff.user_id)
        found = [each for each in own if each.title == name] or [c for c in own if c.name == name]
        if len(found) > 1:
            raise Conflict(
                f"You have several classes of {name}. Name one, such as {found[0].title}."
            )
        if found:
            course = found[0]
        else:
            course = CourseRow(
                name=name, term=term, teacher_id=staff.user_id, department=staff.department
            )
            session.add(course)
            session.flush()
        if not found or class_size not in (None, course.class_size):
            _resize(session, staff, course, class_size)
        return course.id


def find_course(campus: Campus, staff: Staff, course_id: str) -> CourseRow:
    with campus.database.reading() as session:
        return course_for(session, staff, course_id)


def courses_in_sight(campus: Campus, staff: Staff, term: str | None = None) -> list[CourseRow]:
    """The asker's own and those that they oversee, by default in this term."""
    with campus.database.reading() as session:
        courses = staff_queries.courses_where(session, term=term or term_at(utc_now()))
    return list(filter(staff.may_see, courses))


def set_class_size(campus: Campus, staff: Staff, course_id: str, class_size: int | None) -> None:
    """For lessons from now on."""
    with campus.database.writing() as session:
        _resize(session, staff, course_for(session, staff, course_id), class_size)


def delete_unused_course(campus: Campus, staff: Staff, course_id: str) -> None:
    with campus.database.writing() as session:
        course = course_for(session, staff, course_id)
        if lesson_queries.lessons_of(session, course.id):
            raise Conflict("A course that has feedback cannot be deleted.")
        if lecture_queries.lectures_of(session, course.id):
            raise Conflict("Delete the course's lectures first.")
        if analysis_queries.analyses_where(session, course_id=course.id):
            raise Conflict("The course's teacher must delete its analyses first.")
        if session.get(RatingRow, course.id):
            raise Conflict("A course that has feedback cannot be deleted.")
        audit.record(session, staff, audit.Action.DELETE, course)
        session.delete(course)


def open_lesson(
    campus: Campus, staff: Staff, course_id: str, title: str = "", *, with_tickets: bool = False
) -> LessonRow:
    with campus.database.writing() as session:
        course = course_for(session, staff, course_id)
        if with_tickets and not course.class_size:
            raise BadInput("Tickets need the class size. Enter it on the course's page.")
        lesson = lessons.add_lesson(campus, session, course, _title(session, course, title))
        lesson.ticket_count = (with_tickets and course.class_size) or 0
        audit.record(session, staff, audit.Action.OPEN_LESSON, lesson)
        return lesson


def find_lesson(campus: Campus, staff: Staff, lesson_id: str) -> LessonRow:
    with campus.database.reading() as session:
        return lesson_for(session, staff, lesson_id)


def read_score(campus: Campus, staff: Staff, lesson_id: str) -> lessons.LessonScore:
    tally = look_ups.tally(campus.database, lesson_id)
    if tally and staff.may_see(tally):
        return lessons.score_from(tally)
    with campus.database.reading() as session:  # which names the reason for the refusal
        return lessons.score(session, lesson_for(session, staff, lesson_id))


def close_lesson(campus: Campus, staff: Staff, lesson_id: str) -> lessons.LessonScore:
    reader = campus.reader()
    with campus.database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        if lesson.state is LessonState.OPEN:
            audit.record(session, staff, audit.Action.CLOSE_LESSON, lesson)
            lessons.stop_intake(reader, session, lesson)
        return lessons.score(session, lesson)


def import_comments(
    campus: Campus, staff: Staff, course_id: str, title: str, path: Path, column: str | None = None
) -> LessonRow:
    """As a lesson of their own: among live comments, known ones would unmask the rest."""
    with campus.database.reading() as session:
        course_for(session, staff, course_id)
    readings = _read_file(campus, path, column)
    reader = campus.reader()  # if it is a newer one by now, closing waits for rereading
    with campus.database.writing() as session:
        course = course_for(session, staff, course_id)
        title = checked_name(title, required=False) or checked_name(path.stem)
        lesson = lessons.add_lesson(campus, session, course, title)
        lesson.imported, lesson.self_reported = True, staff.teaches(course)
        for reading in readings:
            comment = CommentRow(receipt_digest=digest(random_id()), lesson=lesson, held=False)
            record_reading(comment, reading)
            session.add(comment)
        lessons.stop_intake(reader, session, lesson)
        audit.record(session, staff, audit.Action.IMPORT_COMMENTS, lesson)
        return lesson


def undo_import(campus: Campus, staff: Staff, lesson_id: str) -> str:
    """Returns the course's id. No teacher can delete what students, or the office, put in."""
    with campus.database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        if not lesson.imported:
            raise Conflict("Only an imported lesson can be deleted.")
        if staff.teaches(lesson.course) and not lesson.self_reported:
            raise Conflict("The quality office entered this, and only it can change it.")
        audit.record(session, staff, audit.Action.DELETE, lesson)
        lesson_queries.erase_lesson(session, lesson)
        keep_standing(session, lesson.course)
    campus.database.scrub()
    return lesson.course_id


def _read_file(campus: Campus, path: Path, column: str | None) -> list[Comment]:
    texts = [comment.text for comment in read_comments(path, column=column)]
    if len(texts) > MAX_COMMENTS_PER_LESSON:
        raise TooLarge(f"A lesson holds at most {MAX_COMMENTS_PER_LESSON:,} comments.")
    for text in texts:
        if len(text) > MAX_TEXT_CHARACTERS:
            raise TooLarge(
                f"The comment “{text[:12]}…” is over {MAX_TEXT_CHARACTERS:,} characters."
            )
    reader = campus.reader()
    if reader.encoder and sum(map(len, texts)) > MAX_IMPORT_CHARACTERS:
        raise TooLarge(
            f"An import holds at most {MAX_IMPORT_CHARACTERS:,} characters. Split the file."
        )
    return list(reader.read_many(texts))


def _title(session: Session, course: CourseRow, typed: str) -> str:
    number = len(lesson_queries.lessons_of(session, course.id)) + 1
    return checked_name(typed, required=False) or f"第{number}次课"


def _resize(session: Session, staff: Staff, course: CourseRow, class_size: int | None) -> None:
    # A larger class would lower the response rate, and so keep a poor score out of the ranking.
    if course.size_is_official and staff.teaches(course):
        raise Conflict("The quality office entered this, and only it can change it.")
    course.class_size = checked_class_size(class_size)
    course.size_is_official = class_size is not None and not staff.teaches(course)
    audit.record(session, staff, audit.Action.SAVE_COURSE, f"{course.title}: {class_size or '-'}")
