"""On PostgreSQL, transactions that overlap must give what they would have given in turn."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import pytest
from kesheng.samples import lecture
from sqlalchemy import event
from sqlalchemy.orm import Session

from kesheng.accounts import sign_in, users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses.catalogue import course_named
from kesheng.errors import Conflict, KeshengError
from kesheng.feedback import closing, lessons
from kesheng.feedback.comments import withdraw
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from kesheng.settings import Settings
from kesheng.store.connections import open_database
from kesheng.store.schema import Role
from kesheng.teaching.overview import overview
from tests.scripted_readings import PRAISE, TOO_FAST, dictate
from tests.servers import on_postgres
from tests.service_helpers import (
    Scripted,
    Worker,
    add_staff,
    close_lesson,
    confirm,
    open_lesson,
    read_receipt,
    read_score,
    run_next,
    say,
    submit,
    sweep,
    work_off,
)

pytestmark = on_postgres


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    dictate(monkeypatch)


@contextmanager
def overlapping():
    """Hold the first commit until a second is ready too, unless a lock keeps that one back."""
    both_ready = threading.Barrier(2, timeout=1)

    def wait_for_the_other(session):
        session.flush()
        with suppress(threading.BrokenBarrierError):
            both_ready.wait()
            both_ready.abort()

    event.listen(Session, "before_commit", wait_for_the_other)
    try:
        yield
    finally:
        event.remove(Session, "before_commit", wait_for_the_other)


def together(*actions):
    """Return what each returned or was refused with."""

    def outcome(action):
        try:
            return action()
        except KeshengError as error:
            return error

    with overlapping(), ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(outcome, actions))


def test_a_comments_last_two_segments_finish_together(database, send, monkeypatch):
    monkeypatch.setattr("kesheng.feedback.spoken.join_texts", lambda texts: next(iter(texts)))
    receipt = send(lecture().path.read_bytes())
    run_next(database)
    with Worker(database, Scripted(PRAISE.text)) as worker:
        first, second, *others = iter(worker.take, None)
        for job in others:
            worker.run(job)

        together(partial(worker.run, first), partial(worker.run, second))

    work_off(database)
    assert read_receipt(database, receipt).status == "done"


def test_two_lessons_of_a_course_close_together(database):
    both = [open_lesson(database) for _ in range(2)]
    for lesson in both:
        say(database, lesson, *[PRAISE.text] * 3)
        sweep(database, lesson.closes_at)

    together(*(partial(closing.finish_closing, database, Settings(), each.id) for each in both))

    assert overview(database, COMMAND_LINE).summary.count == 6


def test_two_requests_create_one_course_name(database):
    teacher = add_staff(database, "teacher")

    first, second = together(*[partial(course_named, database, teacher, "数学")] * 2)

    assert first == second


def test_two_lessons_that_open_together_get_different_numbers(database, lesson):
    open_one = partial(lessons.open_lesson, database, Settings(), COMMAND_LINE, lesson.course_id)

    assert {each.title for each in together(open_one, open_one)} == {"第2次课", "第3次课"}


def test_a_username_and_a_one_time_link_are_each_taken_once(database):
    add = partial(users.add_user, database, COMMAND_LINE, "wang", "", Role.TEACHER)
    refusal, invitation = sorted(together(add, add), key=lambda each: isinstance(each, tuple))
    accept = partial(sign_in.accept_invitation, database, invitation.token, "a long password")

    assert isinstance(refusal, Conflict)
    assert sum(isinstance(each, str) for each in together(accept, accept)) == 1


def test_the_sixth_and_seventh_opinions_release_one_group(database, lesson, send):
    say(database, lesson, *[PRAISE.text] * 5)

    together(*[partial(send, PRAISE.text)] * 2)

    score = read_score(database, lesson.id)
    assert (score.received, score.count) == (7, 3)
    assert close_lesson(database, lesson.id).count == 7


def test_a_locked_lesson_holds_up_no_other(database, lesson):
    other = open_lesson(database)

    with ThreadPoolExecutor(1) as thread, database.writing() as session:
        lessons.lesson_for(session, COMMAND_LINE, lesson.id)
        thread.submit(say, database, other, PRAISE.text).result(timeout=20)

    assert read_score(database, other.id).received == 1


def test_a_class_on_two_servers_is_counted_exactly_and_only_in_groups(database, lesson):
    def student(number):
        server, key = servers[number % 2], str(number)
        comment = Submission(PRAISE.text, Visitor(key), idempotency_key=key, hold=number % 3 == 0)
        receipt = submit(server, lesson.id, comment)
        assert submit(servers[1 - number % 2], lesson.id, comment) == receipt
        if number % 3 == 0:
            confirm(server, receipt, TOO_FAST.text)
        withdraw(
            server, submit(server, lesson.id, Submission(PRAISE.text, Visitor(key), hold=True))
        )
        return read_score(server, lesson.id).opinions

    with open_database(Settings()) as other, ThreadPoolExecutor(8) as threads:
        servers = database, other
        seen = set(threads.map(student, range(60)))

    score = close_lesson(database, lesson.id)
    assert (score.received, score.votes.praise, score.votes.complaint) == (120, 40, 20)
    assert len(seen) > 3
    assert {opinions % 3 for opinions in seen} == {0}
