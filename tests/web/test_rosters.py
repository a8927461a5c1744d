"""One vote for each enrolled student, through the pages and a real OpenID Connect provider."""

from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from sqlalchemy import select

from kesheng.accounts import tokens
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import roster_import, rosters, sharing
from kesheng.courses.catalogue import course_named
from kesheng.errors import BadInput
from kesheng.feedback import merging
from kesheng.feedback.closing import REOPENS_FOR
from kesheng.operations.backup import back_up
from kesheng.settings import Settings
from kesheng.store.roster_schema import BallotBoxRow, RosterRow
from kesheng.store.schema import CourseRow, Purpose, utc_now
from tests import providers, servers
from tests.service_helpers import (
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    app_of,
    bytes_stored,
    finished,
    open_cases,
    pass_retention,
    sweep,
)
from tests.survey_helpers import Respondent, answers, open_survey
from tests.web.classroom import Phone
from tests.web.conftest import Browser

CLASS = [f"07230{n}7" for n in range(100, 108)]
STRANGER = "09990017"


@pytest.fixture(scope="module")
def provider():
    with providers.openid_provider() as options:
        yield options


@pytest.fixture
def app(database, provider):
    app = app_of(database, Settings(**provider))
    app.test_client_class = Browser
    return app


def table(numbers):
    """Its leading zeros are lost."""
    return ("学号,姓名\n" + "".join(f"{int(number)},欧阳同学\n" for number in numbers)).encode()


def upload(database, browser, course, numbers):
    started = browser.submit(f"{course.path}/roster", file=(BytesIO(table(numbers)), "名单.csv"))
    return browser.page(browser.await_task(database, started))


def sign_in(lesson, number, phone=None):
    """Return the phone, and what the page that it comes back to warns of."""
    phone = phone or lesson.phone()
    away = phone.client.get(f"/j/{lesson.code}/sign-in").location
    assert lesson.code not in away
    back = phone.client.get(providers.answer_of_openid(away, number), follow_redirects=True)
    warnings = BeautifulSoup(back.text, "html.parser").select("[data-flash]")
    return phone.scan(f"/j/{lesson.code}"), " ".join(each.text for each in warnings)


def stored(database, column):
    with database.reading() as session:
        return session.scalars(select(column)).all()


def test_each_enrolled_student_gets_one_vote_and_nothing_stored_names_them(
    database, course, tmp_path, caplog
):
    assert "8" in upload(database, course.teacher, course, CLASS).select_one("#outcome").text
    lesson = course.open_lesson()
    assert lesson.phone().submit_url is None

    phones = [sign_in(lesson, number)[0] for number in CLASS[:3]]
    for phone in (*phones, phones[0]):
        phone.say(PRAISE)
    second, warning = sign_in(lesson, CLASS[0])
    assert second.submit_url is None
    assert "另一部手机" in warning
    stranger, warning = sign_in(lesson, STRANGER)
    assert stranger.submit_url is None
    assert "不在" in warning
    # The answer to a sign-in can be lost on its way to the phone.
    for path in (f"/j/{lesson.code}", f"/api/v1/join/{lesson.code}"):
        ballot = phones[1].client.get_cookie("kesheng_ballot", path=path)
        phones[1].client.delete_cookie(ballot.key, path=path)
    sign_in(lesson, CLASS[1], phones[1])[0].say(PRAISE)
    second.client.set_cookie(ballot.key, ballot.value)
    assert second.client.post(lesson.api, json={"text": PRAISE}).status_code == 403

    score = lesson.close()
    assert (score["opinions"], score["response_rate"]) == (3, 3 / 8)
    assert stranger.client.get("/home").location.startswith("/sign-in")
    kept = bytes_stored(database) + caplog.text.encode()
    assert not [
        each for each in (*CLASS, STRANGER, "欧阳同学") if each.lstrip("0").encode() in kept
    ]
    (taken,) = stored(database, BallotBoxRow.ballots_taken)
    assert taken == sorted(taken)
    with ZipFile(back_up(Settings(), tmp_path)[0]) as backup:
        assert taken[0].encode() not in backup.read("ballot_boxes.jsonl")

    sweep(database)
    course.teacher.submit(f"{lesson.path}/reopen")
    assert "另一部手机" in sign_in(lesson, CLASS[2])[1]
    lesson.close()
    sweep(database, utc_now() + REOPENS_FOR + timedelta(minutes=1))
    assert taken[0].encode() not in bytes_stored(database)
    assert stored(database, RosterRow.course_id)
    pass_retention(database)
    assert not stored(database, RosterRow.course_id)


def test_a_ballot_gives_no_second_vote_after_a_reopening(database, course):
    upload(database, course.teacher, course, CLASS)
    lesson = course.open_lesson()
    honest, forgetful, other, *late = [sign_in(lesson, number)[0] for number in CLASS[:5]]
    for phone in (honest, forgetful, other):
        phone.say(PRAISE)
    lesson.close()
    lesson.reopen()

    forgetful.client.delete_cookie("kesheng_receipt", path=lesson.api)
    receipts = [phone.say(PRAISE) for phone in (forgetful, honest, *late)]

    assert lesson.close()["opinions"] == 5
    assert [each["delivery"] for each in receipts] == ["held_back", "shown", "shown", "shown"]


def test_no_other_way_in_adds_a_vote_but_anyone_can_report(database, course):
    upload(database, course.teacher, course, CLASS)
    course.teacher.submit(f"{course.path}/lessons", tickets="on")
    assert "评价券" in course.teacher.notices()
    lesson = course.open_lesson()
    token = {"Authorization": f"Bearer {tokens.create_token(database, '', Purpose.SUBMIT)}"}
    kiosk = Phone(course.app, course.teacher.submit(f"{lesson.path}/kiosk").location)

    refused = lesson.script(PRAISE), lesson.script(PRAISE, headers=token), kiosk.post(PRAISE)

    assert [reply.status_code for reply in refused] == [403] * 3
    assert kiosk.client.get(f"/api/v1/join/{lesson.code}").json["needs_sign_in"]
    Phone(course.app, f"/j/{lesson.code}/report").say(COMPLAINT)
    assert lesson.script(HARASSMENT).status_code == 202
    assert len(open_cases(database)) == 2


def test_a_teacher_cannot_narrow_the_roster_to_see_who_takes_part(database, course):
    strangers = [f"{STRANGER}{n}" for n in range(7)]
    assert "6" in upload(database, course.teacher, course, CLASS[:1]).select_one(".bad").text
    upload(database, course.teacher, course, CLASS)
    first = course.open_lesson()

    upload(database, course.teacher, course, [CLASS[0], *strangers])
    sign_in(first, CLASS[1])[0].say(PRAISE)
    assert "不在" in sign_in(first, strangers[0])[1]

    upload(database, course.teacher, course, CLASS)
    first.close()
    assert "14" in upload(database, course.teacher, course, CLASS[:1]).select_one("#kept-on").text
    sign_in(course.open_lesson(), CLASS[1])[0].say(PRAISE)

    course.teacher.submit(f"{course.path}/roster/remove")
    assert upload(database, course.teacher, course, [CLASS[0], *strangers]).select(".bad")
    assert not stored(database, RosterRow.course_id)


def test_only_the_office_changes_the_roster_that_it_entered(database, course, browser_of):
    officer = browser_of(add_staff(database, "li", "officer", "理学院"))
    dean = browser_of(add_staff(database, "zhao", "dean"))
    upload(database, officer, course, CLASS)

    for browser in (course.teacher, dean):
        assert not browser.page(course.path).select("#roster form")
        browser.submit(f"{course.path}/roster", file=(BytesIO(table(CLASS[:6])), "名单.csv"))
        for action in ("roster/switch", "roster/remove", "size", "delete"):
            browser.submit(f"{course.path}/{action}")

    assert stored(database, CourseRow.class_size) == [8]
    assert course.open_lesson(title="一").phone().submit_url is None
    officer.submit(f"{course.path}/roster/switch")
    assert course.open_lesson(title="二").phone().submit_url


def test_a_roster_follows_its_class_through_sharing_merging_and_handing_over(database):
    wang, li, zhao = (add_staff(database, name) for name in ("wang", "li", "zhao"))
    first, second = (course_named(database, wang, name) for name in ("高数", "高等数学"))
    with database.writing() as session:
        rosters.enter(session, COMMAND_LINE, first, CLASS, 3)
        rosters.enter(session, wang, second, CLASS[:6], 3)

    merging.merge(database, wang, first, second)
    sharing.share(database, wang, second, li.username)
    merging.hand_over(database, COMMAND_LINE, second, zhao.username)

    with database.reading() as session:
        kept = session.execute(select(CourseRow.teacher_id, RosterRow).join(RosterRow))
        sizes = {teacher: len(roster.students) for teacher, roster in kept if roster.is_official}
    assert sizes == {li.user_id: 8, zhao.user_id: 8}


@servers.on_both_back_ends
def test_the_offices_file_reaches_each_class_and_lists_the_rest(database):
    officer = add_staff(database, "007", "officer", "理学院")
    one, two = (add_staff(database, number) for number in ("0101", "0102"))
    courses = {
        "by code": ("数学分析", "MA1", "01", one),
        "co-teacher": ("数学分析", "MA1", "01", two),
        "other class": ("数学分析", "MA1", "02", two),
        "by teacher": ("线性代数", "", "", one),
        "namesake": ("线性代数", "", "", two),
        "own": ("概率论", "", "", officer),
        "small": ("拓扑", "", "", one),
        "elsewhere": ("古代汉语", "", "", one),
    }
    with database.writing() as session:
        for key, (name, code, section, teacher) in courses.items():
            place = {"term": "2026-2027-1", "department": "文学院" if "语" in name else "理学院"}
            named = {"name": name, "code": code, "section": section}
            session.add(CourseRow(id=key, teacher_id=teacher.user_id, **named, **place))
    classes = (
        "MA1,数分,1,101",
        ",线性代数,,101",
        ",线性代数,,",
        "MA1,,3,",
        ",概率论,,",
        ",古代汉语,,",
    )
    rows = [f"{each},{number}" for each in classes for number in CLASS] + [f",拓扑,,,{STRANGER}"]
    file = "\n".join(["课程代码,课程名称,教学班,工号,学号", *rows]).encode()

    task_id = roster_import.start_many(database, officer, "2026秋", "选课.csv", file)

    misses = finished(database, officer, task_id)["misses"]
    assert [(miss["rows"], miss["reason"]["text"][:14]) for miss in misses] == [
        ("18-25", "Several classe"),
        ("26-33", "No course of t"),
        ("34-41", "The uploader t"),
        ("42-49", "The course is "),
        ("50", "A roster needs"),
    ]
    assert set(stored(database, RosterRow.course_id)) == {"by code", "co-teacher", "by teacher"}
    assert rosters.read_roster(database, one, "by code").is_official

    # A teacher who brings the same file gets only their own class out of it.
    with pytest.raises(BadInput, match="lists several classes"):
        finished(database, two, roster_import.start_one(database, two, "other class", "a", file))
    outcome = finished(database, two, roster_import.start_one(database, two, "namesake", "a", file))
    assert outcome["students"] == 8
    assert len(outcome["misses"]) == 6


def test_a_questionnaire_takes_one_response_from_each_on_the_offices_roster(
    app, database, course, provider
):
    officer, course_id = add_staff(database, "officer", "officer"), course.path.rpartition("/")[2]
    teachers_own = course_named(database, course.staff, "代数")
    with database.writing() as session:
        rosters.enter(session, officer, course_id, CLASS, 3)
        rosters.enter(session, course.staff, teachers_own, CLASS, 3)
    settings = Settings(**provider)
    poll, unlisted = open_survey(database, officer, course_id, teachers_own, settings=settings)

    def status_after_sign_in(number):
        phone = Respondent(app, poll.id)
        away = phone.client.get(f"/q/{poll.id}/sign-in").location
        assert poll.id not in away
        phone.client.get(providers.answer_of_openid(away, number))
        return phone.send(answers()).status_code

    assert list(map(status_after_sign_in, (CLASS[0], CLASS[0], STRANGER))) == [200, 403, 403]
    assert Respondent(app, unlisted.id).send(answers()).status_code == 200
    assert CLASS[0].lstrip("0").encode() not in bytes_stored(database)
