"""Supervisors' observations, and who sees and changes whose recording."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import text

from kesheng.accounts import former, school_staff, sign_in, users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import corrections, sharing
from kesheng.courses.catalogue import course_named
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.feedback import merging
from kesheng.lectures import editing, library, transcripts
from kesheng.lectures.trend import trend_of
from kesheng.observations import form, notes, reading, writing
from kesheng.personnel import merging as accounts
from kesheng.store.locks import get_row
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.schema import AuditRow, Status, utc_now
from kesheng.store.speech_schema import LectureRow, PassageRow
from tests.analysis_helpers import stored
from tests.servers import on_both_back_ends, on_postgres
from tests.service_helpers import add_staff, eventually

FINISHED = dict.fromkeys(form.ObservationForm().item_fields, "4")


class School:
    def __init__(self, database):
        self.database = database
        self.teacher = add_staff(database, "wang", department="理学院")
        self.supervisor = add_staff(database, "zhou", "supervisor", "文学院", "理学院")
        self.officer = add_staff(database, "li", "officer")
        self.course_id = course_named(database, self.teacher, "高等数学")

    def record(self, staff, title, **options):
        def receive(upload):
            upload.write(b"audio")
            return title

        lecture = library.upload_lecture(self.database, staff, self.course_id, receive, **options)
        with self.database.writing() as session:
            session.get_one(LectureRow, lecture.id).status = Status.DONE
            said = {"start_s": 0, "end_s": 1, "text": "极", "spans": [[0, 1]]}
            session.add(PassageRow(lecture_id=lecture.id, **said))
        return lecture.id

    def titles(self, staff):
        listed = {it.title for it in library.list_lectures(self.database, staff, self.course_id)}
        found = transcripts.search_course(self.database, staff, self.course_id, "极")
        assert {hit.title for hit in found.hits} == listed
        compared = trend_of(self.database, staff, self.course_id).lectures
        assert {each.title for each in compared} == listed
        return listed

    def draft(self, lecture_id="", key="key"):
        asker = self.database, self.supervisor
        observation_id = writing.begin(*asker, self.course_id, key, lecture_id)
        writing.fill_in(*asker, observation_id, FINISHED)
        return observation_id


@pytest.fixture
def school(database):
    return School(database)


def test_an_observation_goes_from_a_draft_to_the_teacher_and_back(database, school, browser_of):
    supervisor, teacher = browser_of(school.supervisor), browser_of(school.teacher)
    token = {"csrf_token": supervisor.csrf_token()}

    def send(path, **fields):
        return supervisor.post(path, data=fields | token, headers={"Accept": "text/plain"})

    assert "高等数学" in supervisor.page("/observations?q=理学 wang").select_one("#to-observe").text
    edit = send(f"/courses/{school.course_id}/observations", key="k").location
    assert send(f"/courses/{school.course_id}/observations", key="k").location == edit
    path, lecture_id = edit.removesuffix("/edit"), school.record(school.supervisor, "督导录音")
    for _twice in range(2):
        send(f"{path}/notes", key="n", time="12：30", text="<b>提问</b>")
    assert send(f"{path}/notes", time="12:75", text="板书").status_code == 422
    send(edit, lecture_id=lecture_id, **{"item-1": "5", "question-1": "条理清楚"})
    assert "教学目标明确" in supervisor.post(edit, data=token | {"share": ""}).text
    assert [teacher.get(it).status_code for it in (path, f"/lectures/{lecture_id}")] == [404, 404]

    send(edit, **FINISHED | {"item-1": "0", "item-3": "2"})
    supervisor.post(edit, data=token | {"share": ""})
    assert teacher.page("/courses").select_one("[data-observed] a")["href"] == path
    page = teacher.page(path)
    assert page.select_one("#score").text == "71.1"  # (70 * 4 + 20 * 2) / (90 * 5)
    assert [note.text for note in page.select(".notes p")] == ["<b>提问</b>"]
    assert not reading.unread(database, school.teacher)
    beside = teacher.page(f"/lectures/{lecture_id}")
    assert beside.select_one(".notes time")["data-at"] == "750"
    assert not beside.select("main form[method=post]")
    assert teacher.submit(f"/lectures/{lecture_id}/delete").status_code == 403
    with pytest.raises(Forbidden):
        editing.correct_passage(database, school.teacher, lecture_id, 0, "级", "极")

    assert send(edit, topic="极限").status_code == 409  # from a draft's page that was left open
    for _twice in range(2):
        send(edit, topic="极限", correction="")
    assert reading.unread(database, school.teacher)
    send(f"{path}/take-back")
    assert [teacher.get(it).status_code for it in (path, f"/lectures/{lecture_id}")] == [404, 404]
    with database.reading() as session:
        logged = session.query(AuditRow.action).filter_by(actor="zhou").order_by(AuditRow.id)
        assert [action.split()[0] for (action,) in logged] == [
            "signed",
            "shared",
            "corrected",
            "took",
        ]


def test_a_private_recording_is_in_nothing_that_others_get(app, database, school, browser_of):
    teacher, course = browser_of(school.teacher), f"/courses/{school.course_id}"
    lecture_id = teacher.post(
        f"/api/v1{course}/lectures?private=true",
        data={"audio": (io.BytesIO(b"audio"), "试讲.mp3")},
        headers={"X-CSRFToken": teacher.csrf_token()},
    ).json["id"]
    assert "试讲" in teacher.get(course).text
    assert "试讲" not in teacher.get(f"{course}/report").text
    assert not any("试讲" in subject for subject in stored(database, AuditRow.subject))
    for other in (school.officer, school.supervisor, COMMAND_LINE):
        assert school.titles(other) == set()
        with pytest.raises(NotFound):
            library.delete_lecture(database, other, lecture_id)

    officer = browser_of(school.officer)
    headers = {"X-CSRFToken": officer.csrf_token()}
    body = {"start": 0, "text": "", "was": "", "wrong": "极", "right": "级"}
    rules = [rule for rule in app.url_map.iter_rules() if "lecture_id" in rule.arguments]
    assert rules
    for rule in rules:
        path = re.sub("<.+?>", "txt", rule.rule.replace("<lecture_id>", lecture_id))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            reply = officer.open(path, method=method, json=body, headers=headers)
            assert reply.status_code == 404, rule

    teacher.submit(f"/lectures/{lecture_id}/privacy", open="")
    assert library.read_lecture(database, school.supervisor, lecture_id).may_change is False
    library.set_privacy(database, school.teacher, lecture_id, is_private=True)

    observation_id = school.draft()
    with pytest.raises(Conflict):
        corrections.delete_unused(database, school.teacher, school.course_id)
    corrections.delete_unused(database, school.officer, school.course_id)  # nothing tells them
    assert teacher.page("/courses").select_one("#left-over a").text == "试讲"
    assert teacher.get(f"/lectures/{lecture_id}").status_code == 200
    writing.share(database, school.supervisor, observation_id)
    assert reading.unread(database, school.teacher)


@on_both_back_ends
def test_each_sees_and_changes_only_their_share_even_after_merging(database, school):
    colleague, dean = add_staff(database, "zhao"), add_staff(database, "qian", "dean", "理学院")
    with pytest.raises(Conflict, match="quality office"):  # it would end the supervising
        sharing.share(database, school.teacher, school.course_id, "zhou")
    sharing.share(database, school.officer, school.course_id, "zhao")
    school.record(school.teacher, "private", is_private=True)
    school.record(COMMAND_LINE, "program's")
    school.record(school.officer, "office's")
    school.record(school.supervisor, "unshared")
    shared = school.draft(school.record(school.supervisor, "shared"))
    writing.share(database, school.supervisor, shared)
    with pytest.raises(BadInput):
        school.record(colleague, "not theirs", is_private=True)
    with pytest.raises(Forbidden):
        writing.begin(
            database, school.supervisor, course_named(database, school.supervisor, "诗"), ""
        )
    with pytest.raises(Forbidden):
        writing.take_back(database, dean, shared)

    for staff, seen, changed in (
        (school.teacher, {"private", "shared"}, {"private", "program's"}),
        (colleague, set(), {"program's"}),
        (dean, {"shared"}, set()),
        (school.officer, {"shared"}, {"program's", "office's", "shared"}),
        (school.supervisor, {"shared", "unshared"}, {"shared", "unshared"}),
    ):
        assert school.titles(staff) == seen | {"program's", "office's"}
        lectures = library.list_lectures(database, staff, school.course_id)
        assert {each.title for each in lectures if each.may_change} == changed
        assert bool(reading.of_course(database, staff, school.course_id)) == ("shared" in seen)

    source_id, school.course_id = school.course_id, course_named(database, school.teacher, "高数")
    merging.merge(database, school.officer, source_id, school.course_id)
    kept = add_staff(database, "zhou2", "supervisor")
    accounts.merge(database, COMMAND_LINE, school.supervisor.user_id, kept.user_id)
    assert reading.of_course(database, kept, school.course_id)[0].may_edit
    former.unlock_on_the_server(database, "zhou2", "zhou")
    writing.fill_in(database, kept, shared, {"lecture_id": ""}, is_correction=True)
    assert school.titles(kept) - school.titles(dean) == {"shared", "unshared"}


def test_an_observation_keeps_its_form_and_its_notes_follow_the_clock(database, school):
    asker, before = (database, school.supervisor), school.draft()
    edited = form.parse_form("好\n\n差", "板书\t60%\n提问｜４０", "")
    form.save_form(database, school.officer, edited)
    after = writing.begin(*asker, school.course_id, "another")
    assert [reading.open_observation(*asker, it).observation.form for it in (before, after)] == [
        form.ObservationForm(),
        form.parse_form(**form.as_typed(edited)),
    ]
    assert edited.score({"item-1": "2", "item-2": "1"}) == 80
    for levels, items in (
        ("好\n好", "甲"),
        ("好\n差", ""),
        ("好\n差", "甲|1\n乙"),
        ("好\n差", "甲|nan"),
    ):
        with pytest.raises(BadInput):
            form.parse_form(levels, items, "")

    notes.set_clock(*asker, after, "20")
    notes.add(*asker, after, "", "迟到", "a")
    notes.add(*asker, after, "1:02:03", "小结", "b")
    first, last = reading.open_observation(*asker, after).observation.row.notes
    assert (first.at_s // 600, last.at_s) == (2, 3723)
    for _twice in range(2):
        notes.change(*asker, after, last.id, "1:00:03", "小结", moves_all=True)
    moved = reading.open_observation(*asker, after).observation.row.notes
    assert [note.at_s for note in moved] == [first.at_s - 120, 3603]
    with database.writing() as session:
        session.get_one(ObservationRow, after).clock_started_at = utc_now() - timedelta(days=1)
    with pytest.raises(BadInput, match="not running"):
        notes.add(*asker, after, "", "次日补记", "c")


@on_postgres
def test_a_recording_is_deleted_while_its_observation_is_being_shared(database, school):
    lecture_id = school.record(school.supervisor, "督导录音")
    asker = database, school.supervisor
    observation_id = school.draft(lecture_id)

    def waiting_count():
        with database.reading() as session:
            return session.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    with ThreadPoolExecutor() as pool:
        with database.writing() as session:  # so that the deletion is first in line for the lecture
            get_row(session, LectureRow, lecture_id)
            deleted = pool.submit(library.delete_lecture, *asker, lecture_id)
            eventually(lambda: waiting_count() == 1)
            shared = pool.submit(writing.share, *asker, observation_id)
            eventually(lambda: waiting_count() == 2)
        assert (deleted.exception(), shared.exception()) == (None, None)

    (observation,) = reading.unread(database, school.teacher)
    assert observation.row.lecture_id is None


def merged(database, going, username, role="teacher"):
    kept = add_staff(database, username, role)
    accounts.merge(database, COMMAND_LINE, going.user_id, kept.user_id)
    return kept


@on_both_back_ends
def test_a_merged_accounts_private_recording_waits_for_its_password(database, school, browser_of):
    link = users.invite(database, COMMAND_LINE, "wang").token
    sign_in.accept_invitation(database, link, "an old password")
    lecture_id = school.record(school.teacher, "试讲", is_private=True)
    school.record(school.teacher, "公开课")
    kept = merged(database, merged(database, school.teacher, "second"), "third", "officer")
    browser, stranger = browser_of(kept), browser_of(school.officer)
    fields = {"former_id": school.teacher.user_id, "password": "an old password"}

    stranger.submit("/account/former", **fields)
    browser.submit("/account/former", **fields | {"password": "a guess"})
    assert "密码不正确" in browser.notices()
    assert school.titles(kept) == {"公开课"}
    assert browser.get(f"/lectures/{lecture_id}").status_code == 404
    assert browser.page("/courses").select_one("[name=former_id]")["value"] == fields["former_id"]

    browser.submit("/account/former", **fields)
    assert school.titles(kept) == {"公开课", "试讲"}
    assert all(it.may_set_privacy for it in library.list_lectures(database, kept, school.course_id))
    assert not browser.page("/courses").select("[name=former_id]")
    assert "wang → third" in stored(database, AuditRow.subject)


def test_a_merged_accounts_draft_waits_for_its_school_number(database, school):
    users.rename_user(database, COMMAND_LINE, school.supervisor.user_id, "007", "zhou")
    school_staff.sign_in(database, "007")
    draft_id = school.draft(school.record(school.supervisor, "督导录音"))
    kept = merged(database, school.supervisor, "8", "supervisor")

    school_staff.sign_in(database, "8")
    assert (reading.of_course(database, kept, school.course_id), school.titles(kept)) == ([], set())
    with pytest.raises(NotFound):
        writing.share(database, kept, draft_id)

    users.rename_user(database, COMMAND_LINE, kept.user_id, "007", "zhou")
    school_staff.sign_in(database, "007")
    assert reading.open_observation(database, kept, draft_id).lecture.title == "督导录音"


def test_the_server_can_unlock_and_nothing_tells_who_had_a_recording(database, school, run_cli):
    school.record(school.teacher, "试讲", is_private=True)
    without = add_staff(database, "9")
    school_staff.sign_in(database, "9")
    kept, never_used = merged(database, school.teacher, "wang2"), add_staff(database, "unused")
    for going in (without, never_used):
        accounts.merge(database, COMMAND_LINE, going.user_id, kept.user_id)

    assert [it.username for it in former.unclaimed(database, kept)] == ["9", "wang"]
    assert run_cli("user", "unlock", "li", "wang").exit_code != 0
    assert run_cli("user", "unlock", "wang2", "9").exit_code == 0
    assert school.titles(kept) == set()
    assert run_cli("user", "unlock", "wang2", "wang").exit_code == 0
    assert school.titles(kept) == {"试讲"}
