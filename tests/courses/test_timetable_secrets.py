"""A timetable treats a course with a private recording or a draft as it treats an empty one."""

from dataclasses import replace

import pytest

from kesheng.accounts import departments, users
from kesheng.accounts.staff import COMMAND_LINE, Staff
from kesheng.courses import corrections
from kesheng.courses.catalogue import course_named, courses_where
from kesheng.courses.timetable_changes import DROPS
from kesheng.lectures import library
from kesheng.observations import reading, writing
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.schema import CourseRow
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, shared_observation
from tests.timetable_helpers import imported, previewed, undone

HEADER = "课程名称,教学班,教师姓名,工号,开课单位\n"


def courses(database):
    with database.reading() as session:
        found = courses_where(session)
        return {it.name: (it.id, Staff.of(it.teacher) if it.teacher else None) for it in found}


def record(database, staff, course_id):
    def receive(upload):
        upload.write(b"audio")
        return "试讲"

    return library.upload_lecture(database, staff, course_id, receive, is_private=True).id


@on_both_back_ends
@pytest.mark.parametrize("row", ["高数,1班,乙,2,理学院", "物理,1班,乙,2,理学院"])
def test_the_preview_is_the_same_and_their_owners_keep_them(database, row):
    def preview():
        changes = previewed(database, HEADER + row)[1].courses
        return [(it.group, it.before, bool(it.after), it.note) for it in changes]

    imported(database, HEADER + "高数,1班,甲,1,理学院")
    supervisor = add_staff(database, "zhou", "supervisor")
    course_id, teacher = courses(database)["高数"]
    while_empty = preview()
    lecture_id = record(database, teacher, course_id)
    draft_id = writing.begin(database, supervisor, course_id, "")

    assert preview() == while_empty

    imported(database, HEADER + row, drops=DROPS)
    assert [owner.name for _id, owner in courses(database).values()] == ["乙"]
    assert [it.id for it in library.list_left_over(database, teacher)] == [lecture_id]
    draft = reading.open_observation(database, supervisor, draft_id).observation
    assert (draft.row.course.teacher_id, draft.may_edit) == (teacher.user_id, True)


def test_undoing_leaves_no_sign_of_a_draft_but_keeps_what_was_shared(database):
    import_id = imported(database, HEADER + "高数,,甲,1,理学院\n古文,,乙,2,文学院")
    supervisor = add_staff(database, "zhou", "supervisor")
    draft_id = writing.begin(database, supervisor, courses(database)["高数"][0], "")
    shared_observation(database, supervisor, courses(database)["古文"][0])

    assert undone(database, import_id).keys() == {"古文", "乙"}
    assert departments.served_by(database, COMMAND_LINE) == ["文学院"]
    assert reading.open_observation(database, supervisor, draft_id).observation.is_own


def test_what_is_left_of_a_deleted_course_does_not_bind_its_teacher(database):
    import_id = imported(database, HEADER + "高数,,甲,1,理学院\n古文,,甲,1,文学院")
    supervisor, head = (add_staff(database, it, it) for it in ("supervisor", "head"))
    course_id, teacher = courses(database)["古文"]
    writing.begin(database, supervisor, course_id, "")
    corrections.delete_unused(database, COMMAND_LINE, course_id)
    head = replace(head, department="理学院")

    assert teacher.user_id in users.invitable_ids(database, head)
    assert undone(database, import_id) == {}


def test_a_draft_stays_with_a_course_that_had_no_real_teacher(database):
    course_id = course_named(database, add_staff(database, "待定"), "高数")
    with database.writing() as session:
        session.get_one(CourseRow, course_id).is_in_timetable = True
    draft_id = writing.begin(database, add_staff(database, "zhou", "supervisor"), course_id, "")

    imported(database, HEADER + "高数,,甲,1,")

    with database.reading() as session:
        assert session.get_one(ObservationRow, draft_id).course.teacher.name == "甲"
