import pytest

from kesheng.accounts import tasks
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses.catalogue import course_named
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.feedback import import_job, import_storing, imports
from kesheng.feedback.limits import MAX_TEXT_CHARACTERS
from kesheng.store.schema import utc_now
from kesheng.teaching.course_report import course_report
from kesheng.teaching.overview import overview
from tests.scripted_readings import FLAGGED, PRAISE, TOO_FAST, dictate, texts
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    add_staff,
    approve,
    bytes_stored,
    close_lesson,
    finished,
    import_comments,
    lapse_leases,
    open_cases,
    read_score,
    read_texts,
    run_next,
    say,
    sweep,
)

TEXTS = texts(PRAISE, PRAISE, PRAISE, TOO_FAST, FLAGGED["harassment"], FLAGGED["abuse"])


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    dictate(monkeypatch)
    for module in (imports, import_job, import_storing):
        monkeypatch.setattr(module, "COMMENTS_AT_A_TIME", 2)


def start(database, lesson):
    file = "\n".join(TEXTS).encode()
    return imports.start(database, COMMAND_LINE, lesson.course_id, "评语.txt", file)


def seen_by_staff(database, lesson):
    (line,) = overview(database, COMMAND_LINE).courses
    listed = course_report(database, COMMAND_LINE, lesson.course_id).lines
    return len(listed), line.lesson_count, line.standing.summary.count, len(open_cases(database))


@on_both_back_ends
def test_a_file_gives_what_the_same_comments_would_in_class(database, lesson):
    say(database, lesson, *TEXTS)
    in_class = close_lesson(database, lesson.id)

    imported = import_comments(database, lesson.course_id, TEXTS)

    assert dict(read_score(database, imported.id)) == dict(in_class) | {
        "imported": True,
        "counted": False,
    }
    ours, theirs = (read_texts(database, COMMAND_LINE, each.id) for each in (imported, lesson))
    assert ours.digest == theirs.digest
    assert sorted(texts(*ours.comments)) == sorted(texts(*theirs.comments)) != []


@on_both_back_ends
def test_an_import_that_dies_shows_nothing_and_is_then_done_once(database, lesson, monkeypatch):
    def die(*_, **__):
        raise Killed

    task_id = start(database, lesson)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        _ = patch.setattr(tasks.Task, "finishing", die), run_next(database)
    assert seen_by_staff(database, lesson) == (1, 1, 0, 0)
    assert 0 < tasks.follow(database, COMMAND_LINE, task_id).progress < 1

    lapse_leases(database)
    lesson_id = finished(database, COMMAND_LINE, task_id)["lesson_id"]
    approve(database, lesson_id)
    assert seen_by_staff(database, lesson) == (2, 2, 6, 2)

    imports.undo_import(database, COMMAND_LINE, lesson_id)
    sweep(database, utc_now() + import_storing.ABANDONED_AFTER)
    assert seen_by_staff(database, lesson) == (1, 1, 0, 2)  # its cases stay
    assert TOO_FAST.text.encode() not in bytes_stored(database)


@on_both_back_ends
def test_the_same_comments_count_once_until_they_are_undone(database, lesson, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.setattr(import_job, "store_hidden", import_storing.store_hidden)
        stored = import_storing.store_hidden(*arguments)
        run_next(database)
        return stored

    monkeypatch.setattr(import_job, "store_hidden", overtaken)
    slow, quick = start(database, lesson), start(database, lesson)
    first = finished(database, COMMAND_LINE, quick)["lesson_id"]
    assert finished(database, COMMAND_LINE, slow) == {"repeats": first}

    resaved = "\r\n".join(["评价", *reversed(TEXTS)]).encode("gbk")
    again = imports.start(database, COMMAND_LINE, lesson.course_id, "副本.csv", resaved, "第二次")
    assert finished(database, COMMAND_LINE, again) == {"repeats": first}
    approve(database, first)
    assert seen_by_staff(database, lesson) == (2, 2, 6, 2)

    imports.undo_import(database, COMMAND_LINE, first)
    approve(database, import_comments(database, lesson.course_id, TEXTS).id)
    assert seen_by_staff(database, lesson) == (2, 2, 6, 2)  # and no second cases


def test_a_teachers_own_copy_does_not_keep_out_the_offices(database):
    teacher = add_staff(database, "王芳")
    course_id = course_named(database, teacher, "数学")
    import_comments(database, course_id, TEXTS[:4], teacher)

    assert import_comments(database, course_id, TEXTS[:4]).awaits_approval


def test_a_huge_file_is_refused_unread_and_erased(database, lesson):
    longest = "好" * MAX_TEXT_CHARACTERS
    too_many = [longest] * (import_job.MAX_LESSON_CHARACTERS // len(longest) + 1)

    with pytest.raises(BadInput, match="Split the file"):
        import_comments(database, lesson.course_id, too_many)

    sweep(database)
    assert longest[:100].encode() not in bytes_stored(database)


def test_a_task_is_its_starters_alone_and_is_kept_for_a_day(database, lesson):
    task_id = start(database, lesson)
    with pytest.raises(NotFound):
        tasks.follow(database, add_staff(database, "root", "administrator"), task_id)

    sweep(database, utc_now() + tasks.KEPT_FOR)

    with pytest.raises(NotFound):
        tasks.follow(database, COMMAND_LINE, task_id)
    assert TOO_FAST.text.encode() not in bytes_stored(database)


def test_one_person_cannot_pile_up_files(database, lesson):
    for _ in range(tasks.MAX_UNFINISHED_EACH):
        start(database, lesson)

    with pytest.raises(Conflict):
        start(database, lesson)
