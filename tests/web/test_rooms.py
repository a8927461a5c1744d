"""Which lesson a room's recorder is told to listen for, and what teachers see and say of it."""

from datetime import timedelta

import pytest

from kesheng.accounts import tokens
from kesheng.feedback.reopening import reopen
from kesheng.settings import Settings
from kesheng.store.schema import CourseRow, LessonRow, Purpose, utc_now
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, close_lesson, open_lesson


class Room:
    def __init__(self, app, database, browser_of):
        self._client, self._database = app.test_client(), database
        self.token = tokens.create_token(database, "A101", Purpose.SUBMIT)
        self.staff = add_staff(database, "wang")
        self.teacher = browser_of(self.staff)

    def open(self, course, rooms="A101", minutes_ago=0, **facts):
        lesson = open_lesson(self._database, course, staff=self.staff)
        with self._database.writing() as session:
            session.get_one(CourseRow, lesson.course_id).room = rooms
            stored = session.get_one(LessonRow, lesson.id)
            stored.opened_at = utc_now() - timedelta(minutes=minutes_ago)
            for name, value in facts.items():
                setattr(stored, name, value)
        return lesson

    def close(self, *lessons):
        for lesson in lessons:
            close_lesson(self._database, lesson.id)

    def ask(self, room="A101", **report):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self._client.put("/api/v1/recorder", json={"room": room, **report}, headers=headers)

    def heard(self):
        state = self.ask().json
        return state["lesson"]["course"] if state["lesson"] else state["silence"]

    def choose(self, lesson, room="A101"):
        self.teacher.submit(f"/lessons/{lesson.id}/room", room=room)

    def shown(self, lesson):
        page = self.teacher.page(f"/lessons/{lesson.id}/devices")
        return page.select_one("[data-microphone]")["data-microphone"]


@pytest.fixture
def room(app, database, browser_of):
    return Room(app, database, browser_of)


@on_both_back_ends
def test_a_token_learns_of_one_room_and_its_teacher_of_the_microphone(database, room):
    lesson, elsewhere = room.open("数学"), room.open("物理", "B202")
    assert "A101?" in room.ask("A110").json["message"].replace("？", "?")

    state = room.ask(" ａ１０１\u200b").json

    assert 0 < state["lesson"].pop("seconds_left") <= 4 * 3600
    told = {"join_code": lesson.join_code, "course": "数学", "trial": False}
    assert state == {"room": "A101", "lesson": told, "silence": None}
    assert room.ask("B202").status_code == 403
    assert (room.shown(lesson), room.shown(elsewhere)) == ("starting", "no_recorder")
    room.ask(has_microphone=False)
    assert room.shown(lesson) == "no_microphone"
    room.ask(listening_for=lesson.join_code)
    assert room.shown(lesson) == "listening"
    tokens.revoke_token(database, tokens.list_tokens(database)[0].id)
    assert room.ask().status_code == 401


def test_the_room_passes_from_lesson_to_lesson_and_in_doubt_to_none(database, room):
    room.open("昨天的", minutes_ago=24 * 60)
    forgotten = room.open("数学", minutes_ago=100)
    trial = room.open("试用", is_trial=True)
    assert room.heard() == "数学"

    by_timetable = room.open("物理", "A101、B202", minutes_ago=10, room="A101")
    assert (room.heard(), room.shown(forgotten)) == ("物理", "unconfirmed")
    clashing = room.open("化学", room="A101")
    assert room.heard() == "unconfirmed"
    room.close(clashing, by_timetable)
    assert room.heard() == "unconfirmed"

    unsure = room.open("英语")
    assert room.heard() == "unconfirmed"
    room.close(forgotten)
    assert room.heard() == "英语"
    room.close(unsure)
    assert room.heard() == "no_lesson"
    reopen(database, Settings(), room.staff, unsure.id)
    assert room.heard() == "英语"

    room.choose(trial)
    assert room.heard() == "试用"
    room.choose(unsure)
    assert room.heard() == "英语"
    room.open("体育", needs_sign_in=True)
    assert room.heard() == "sign_in"


@pytest.mark.parametrize("facts", [{"rooms": "A101、B202"}, {"ticket_count": 30}])
def test_some_lessons_need_their_teachers_word_which_can_be_taken_back(room, facts):
    lesson = room.open("数学", **facts)
    assert room.heard() == "unconfirmed"
    room.choose(lesson, "nowhere")
    assert room.heard() == "unconfirmed"
    room.choose(lesson)
    assert room.heard() == "数学"
    room.choose(lesson, "")
    assert (room.heard(), room.shown(lesson)) == ("no_lesson", "no_room")
