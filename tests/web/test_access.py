"""Every route, as every role."""

import io
import re
from functools import cache
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup, SoupStrainer

from kesheng.accounts import tokens, users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.cases.handling import list_cases
from kesheng.feedback import asking, codes, imports, marks
from kesheng.schedules import lasting
from kesheng.store.schema import Purpose
from kesheng.store.thread_schema import ThreadKind
from kesheng.teaching import replying, threads
from tests.analysis_helpers import predicted_example, published, responses
from tests.service_helpers import (
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    close_lesson,
    open_lesson,
    say,
    shared_observation,
    upload_lecture,
)
from tests.survey_helpers import open_survey
from tests.timetable_helpers import imported

OFFICE = {"administrator", "head", "department's officer", "other officer"}
STAFF = OFFICE | {"dean", "teacher", "other teacher", "counsellor", "supervisor"}
ANYONE = STAFF | {"student", "token", "recorder"}
OVERSEERS = OFFICE - {"other officer"}
COURSE = OVERSEERS | {"teacher"}
READERS = COURSE | {"dean"}
LISTENERS = READERS | {"supervisor"}
ADMINISTRATOR = {"administrator"}
MANAGERS = {"administrator", "head"}
HANDLERS = {"counsellor", "administrator"}  # since that counsellor has no password yet
KIND = "<any(ratings, training, prediction, grouping):kind>"
EXTENSION = "<any(html, xlsx):extension>"
WRITING = "<any(note, reply):event>"

# Routes that change what others need come last.
ROUTES = {
    "GET /api/v1/lessons/<lesson_id>/score": READERS | {"token"},
    "GET /api/v1/lessons/<lesson_id>/questions": READERS | {"token"},
    "POST /api/v1/lessons/<lesson_id>/questions": COURSE | {"token"},
    "DELETE /api/v1/lessons/<lesson_id>/questions/<question_id>": COURSE | {"token"},
    "POST /api/v1/lessons/<lesson_id>/close": COURSE | {"token"},
    "PATCH /api/v1/lessons/<lesson_id>": COURSE | {"token"},
    "DELETE /api/v1/lessons/<lesson_id>": COURSE | {"token"},
    "POST /api/v1/lessons": STAFF | {"token"},
    "POST /api/v1/analyze": STAFF | {"token"},
    "GET /api/v1/courses": STAFF | {"token"},
    "POST /api/v1/courses": STAFF | {"token"},
    "GET /api/v1/courses/<course_id>/vocabulary": READERS | {"token"},
    "PUT /api/v1/courses/<course_id>/vocabulary": COURSE | {"token"},
    "POST /api/v1/courses/<course_id>/vocabulary": COURSE | {"token"},
    "GET /api/v1/courses/<course_id>/lectures": LISTENERS | {"token"},
    "GET /api/v1/courses/<course_id>/lectures/trend": LISTENERS | {"token"},
    "POST /api/v1/courses/<course_id>/lectures": COURSE | {"token", "supervisor"},
    "GET /api/v1/courses/<course_id>/search": LISTENERS | {"token"},
    "GET /api/v1/lectures/<lecture_id>": LISTENERS | {"token"},
    "GET /api/v1/lectures/<lecture_id>/search": LISTENERS | {"token"},
    "GET /api/v1/lectures/<lecture_id>/transcript.<extension>": LISTENERS | {"token"},
    "GET /api/v1/lectures/<lecture_id>/passages": LISTENERS | {"token"},
    "PATCH /api/v1/lectures/<lecture_id>/passages": COURSE | {"token"},
    "POST /api/v1/lectures/<lecture_id>/replacements/preview": LISTENERS | {"token"},
    "POST /api/v1/lectures/<lecture_id>/replacements": COURSE | {"token"},
    "DELETE /api/v1/lectures/<lecture_id>/replacements/<replacement_id>": COURSE | {"token"},
    "GET /api/v1/join/<join_code>": ANYONE,
    "POST /api/v1/join/<join_code>/comments": ANYONE,
    "GET /api/v1/receipts/<receipt>": ANYONE,
    "PATCH /api/v1/receipts/<receipt>": ANYONE,
    "POST /api/v1/receipts/<receipt>/messages": ANYONE,
    "PUT /api/v1/recorder": {"token", "recorder"},
    "GET /healthz": ANYONE,
    "GET /readyz": ANYONE,
    "GET /metrics": {"token"},
    "GET /openapi.json": ANYONE,
    "GET /static/<path:filename>": ANYONE,
    "GET /": ANYONE,
    "GET /j/<join_code>": ANYONE,
    "GET /j/<join_code>/live": ANYONE,
    "GET /j/<join_code>/report": ANYONE,
    "GET /c/<lasting_code>": ANYONE,
    "GET /c/<lasting_code>/live": ANYONE,
    "GET /kiosk/<join_code>": ANYONE,
    "GET /phone-check": ANYONE,
    "GET /my-comments": ANYONE,
    "GET /receipts/<receipt>/picture.png": ANYONE,
    "GET /sign-in": ANYONE,
    "POST /sign-in": ANYONE,
    "GET /sign-in/school": set(),  # none is set up
    "GET /sign-out/school": set(),
    "GET /sign-in/callback": set(),
    "GET /sign-in/<token>": set(),
    "GET /welcome/<token>": set(),
    "POST /welcome/<token>": set(),
    "GET /home": STAFF,
    "GET /account": STAFF,
    "POST /account": STAFF,
    "POST /account/former": STAFF,
    "POST /account/messages/test": STAFF,
    "POST /account/messages/remove": STAFF,
    "GET /try-your-phone": STAFF,
    "GET /courses": STAFF,
    "POST /courses": STAFF,
    "GET /courses/<course_id>": READERS,
    "GET /courses/<course_id>/report": READERS,
    "GET /courses/<course_id>/course.xlsx": READERS,
    "GET /courses/<course_id>/lessons.csv": READERS,
    "GET /courses/<course_id>/comments.csv": READERS,
    "POST /courses/<course_id>/lessons": COURSE,
    "POST /courses/<course_id>/size": COURSE,
    "GET /courses/<course_id>/code": COURSE,
    "GET /courses/<course_id>/code.png": COURSE,
    "POST /courses/<course_id>/code": COURSE,
    "GET /courses/<course_id>/times": READERS,
    "POST /courses/<course_id>/times": COURSE,
    "GET /office/bells": OFFICE | {"dean"},
    "POST /office/bells": {"administrator", "head"},
    "GET /courses/<course_id>/appeal": {"teacher"},
    "POST /courses/<course_id>/appeal": {"teacher"},
    "GET /courses/<course_id>/follow-up": OVERSEERS,
    "POST /courses/<course_id>/follow-up": OVERSEERS,
    "POST /courses/<course_id>/replies": {"teacher"},
    "GET /courses/<course_id>/replies/slide": READERS,
    "POST /replies/<reply_id>": {"teacher"},
    "POST /courses/<course_id>/replies/<reply_id>/delete": COURSE,
    "GET /threads/<thread_id>": READERS,
    "POST /threads/<thread_id>": COURSE,
    "POST /courses/<course_id>/roster": COURSE,
    "POST /courses/<course_id>/roster/switch": COURSE,
    "POST /courses/<course_id>/roster/remove": COURSE,
    "POST /office/rosters": OFFICE,
    "GET /j/<join_code>/sign-in": ANYONE,
    "POST /courses/<course_id>/comments": COURSE,
    "GET /courses/<course_id>/lectures": LISTENERS,
    "GET /courses/<course_id>/lectures/live": LISTENERS,
    "GET /courses/<course_id>/lectures/trend/live": LISTENERS,
    "POST /courses/<course_id>/vocabulary": COURSE,
    "GET /lectures/<lecture_id>": LISTENERS,
    "GET /lectures/<lecture_id>/live": LISTENERS,
    "GET /lectures/<lecture_id>/transcript.<extension>": LISTENERS,
    "GET /observations": STAFF,
    "POST /courses/<course_id>/observations": {"supervisor"},
    "GET /observations/<observation_id>": LISTENERS,
    "GET /observations/<observation_id>/edit": LISTENERS,  # which leads the others to the record
    "POST /observations/<observation_id>/edit": {"supervisor"},
    "POST /observations/<observation_id>/clock": {"supervisor"},
    "POST /observations/<observation_id>/notes": {"supervisor"},
    "POST /observations/<observation_id>/take-back": OVERSEERS | {"supervisor"},
    "POST /observations/<observation_id>/delete": {"supervisor"},
    "GET /office/observation-form": {"administrator", "head"},
    "POST /office/observation-form": {"administrator", "head"},
    "GET /lessons/<lesson_id>": READERS,
    "GET /lessons/<lesson_id>/live": READERS,
    "GET /lessons/<lesson_id>/projector": COURSE,
    "GET /lessons/<lesson_id>/projector/live": READERS,
    "POST /lessons/<lesson_id>/questions": COURSE,
    "POST /lessons/<lesson_id>/questions/<question_id>/repeat": COURSE,
    "POST /lessons/<lesson_id>/questions/<question_id>/remove": COURSE,
    "GET /lessons/<lesson_id>/questions/<question_id>/slide": COURSE,
    "GET /lessons/<lesson_id>/questions/<question_id>/slide/live": COURSE,
    "GET /lessons/<lesson_id>/tickets": COURSE,
    "GET /lessons/<lesson_id>/devices": COURSE,
    "GET /lessons/<lesson_id>/room/live": COURSE,
    "POST /lessons/<lesson_id>/room": COURSE,
    "POST /lessons/<lesson_id>/close": COURSE,
    "POST /lessons/<lesson_id>/delete": COURSE,
    "POST /lessons/<lesson_id>/discard": COURSE,
    "POST /lessons/<lesson_id>": COURSE,
    "GET /courses/<course_id>/corrections": COURSE,
    "POST /courses/<course_id>/corrections": COURSE,
    "POST /courses/<course_id>/delete": COURSE,
    "GET /lessons/<lesson_id>/code/live": COURSE,
    "POST /lessons/<lesson_id>/code": COURSE,
    "POST /lessons/<lesson_id>/ruling": OVERSEERS,
    "POST /comments/<comment_id>/mark": COURSE,
    "GET /office": OFFICE | {"dean"},
    "GET /office/teachers": OFFICE | {"dean"},
    "GET /office/search": OFFICE | {"dean"},
    "GET /office/repairs": OFFICE | {"dean"},
    "GET /office/overview.xlsx": OFFICE | {"dean"},
    "GET /office/term-report": OFFICE | {"dean"},
    "GET /term-report": STAFF,
    "GET /office/model": {"administrator", "head"},
    "POST /office/model/reread": {"administrator", "head"},
    "POST /office/model/switch": {"administrator", "head"},
    "POST /office/model/discard": {"administrator", "head"},
    "GET /office/terms": OFFICE | {"dean"},
    "POST /office/terms": {"administrator", "head"},
    "GET /office/questionnaires": OFFICE | {"dean"},
    f"GET /office/questionnaires.{EXTENSION}": OFFICE | {"dean"},
    "GET /rules": STAFF,
    "POST /rules": {"administrator", "head"},
    "GET /office/cases": OFFICE | HANDLERS,
    "GET /office/cases/<case_id>": HANDLERS,
    "POST /office/cases/<case_id>": HANDLERS,
    f"POST /office/cases/<case_id>/{WRITING}": HANDLERS,
    "POST /office/comments/<import_id>/approval": OFFICE,
    "POST /office/marks/<comment_id>": OVERSEERS,
    "POST /comments/<comment_id>/case": OVERSEERS,
    "POST /office/courses": OFFICE,
    "GET /office/timetables": OFFICE,
    "GET /office/timetables/<import_id>": OVERSEERS,
    "POST /office/timetables/<import_id>/undo": OVERSEERS,
    "GET /surveys": OFFICE | {"dean"},
    "POST /surveys": OFFICE,
    "GET /surveys/<survey_id>": OVERSEERS | {"dean"},
    "GET /surveys/<survey_id>/preview": OVERSEERS | {"dean"},
    "GET /surveys/<survey_id>/codes": OVERSEERS | {"dean"},
    "GET /surveys/<survey_id>/courses.xlsx": OVERSEERS | {"dean"},
    "GET /surveys/<survey_id>/questions": OVERSEERS,
    "POST /surveys/<survey_id>/questions": OVERSEERS,
    "GET /surveys/<survey_id>/courses": OVERSEERS,
    "POST /surveys/<survey_id>/courses": OVERSEERS,
    "POST /surveys/<survey_id>/days": OVERSEERS,
    "GET /polls/<poll_id>": READERS,
    "GET /polls/<poll_id>/live": READERS,
    "GET /polls/<poll_id>/tickets": OVERSEERS,
    "GET /q/<poll_id>": ANYONE,
    "GET /q/<poll_id>/sign-in": ANYONE,
    "PUT /api/v1/q/<poll_id>": ANYONE,
    "DELETE /api/v1/q/<poll_id>": ANYONE,
    "PUT /api/v1/q/<poll_id>/recordings/<key>": ANYONE,
    "GET /api/v1/q/<poll_id>/recordings/<key>": ANYONE,
    "DELETE /api/v1/q/<poll_id>/recordings/<key>": ANYONE,
    "POST /surveys/<survey_id>/courses/<poll_id>/remove": OVERSEERS,
    "POST /surveys/<survey_id>/close": OVERSEERS,
    "POST /surveys/<survey_id>/delete": OVERSEERS,
    "GET /report.css": STAFF,
    "GET /analyses": OFFICE,
    f"POST /analyses/{KIND}": OFFICE,
    "GET /analyses/<analysis_id>": OVERSEERS,
    "GET /analyses/<analysis_id>/live": OVERSEERS,
    "POST /analyses/<analysis_id>/answer": OVERSEERS,
    "POST /analyses/<analysis_id>/reading": OVERSEERS,
    f"GET /analyses/<analysis_id>/report.{EXTENSION}": OVERSEERS,
    "GET /analyses/<analysis_id>/publishing": OVERSEERS,
    "POST /analyses/<analysis_id>/publishing": OVERSEERS,
    "POST /analyses/<analysis_id>/offer": OVERSEERS,
    "GET /analyses/<analysis_id>/sheets": {"teacher"},
    "GET /courses/<course_id>/analyses": {"teacher"},
    f"POST /courses/<course_id>/analyses/{KIND}": {"teacher"},
    "GET /courses/<course_id>/ratings": READERS,
    f"GET /courses/<course_id>/ratings.{EXTENSION}": READERS,
    "GET /admin/users": MANAGERS,
    "POST /admin/users": MANAGERS,
    "GET /admin/user": ADMINISTRATOR,
    "POST /admin/user": ADMINISTRATOR,
    "POST /admin/users/<user_id>/name": ADMINISTRATOR,
    "GET /admin/users/<user_id>/merge/<kept_id>": ADMINISTRATOR,
    "POST /admin/users/<user_id>/merge/<kept_id>": ADMINISTRATOR,
    "POST /admin/departments": ADMINISTRATOR,
    "POST /admin/departments/name": ADMINISTRATOR,
    "GET /admin/invitation": MANAGERS,
    "POST /admin/invitation": MANAGERS,
    "POST /admin/invitations.xlsx": MANAGERS,
    "GET /tasks/<task_id>": {"teacher"},
    "GET /tasks/<task_id>/live": {"teacher"},
    "POST /tasks/<task_id>/answer": {"teacher"},
    "POST /tasks/<task_id>/timetable": set(),  # the task is a teacher's
    "POST /tasks/<task_id>/columns": {"teacher"},
    "POST /tasks/<task_id>/comments": {"teacher"},
    "GET /office/comments": OFFICE,
    "POST /office/comments": OFFICE,
    "POST /office/comments/<import_id>/undo": OFFICE,
    "GET /tasks/<task_id>/invitations.xlsx": set(),  # not even an administrator has its key
    "GET /admin/school": ADMINISTRATOR,
    "POST /admin/school": ADMINISTRATOR,
    "POST /admin/school/channels/<channel_id>/test": ADMINISTRATOR,
    "POST /admin/school/channels/<channel_id>/remove": ADMINISTRATOR,
    "GET /admin/audit": MANAGERS,
    "GET /admin/audit.csv": MANAGERS,
    "POST /admin/erasure": ADMINISTRATOR,
    "POST /admin/training": ADMINISTRATOR,
    "POST /api/v1/lessons/<lesson_id>/void": OVERSEERS | {"token"},
    "POST /api/v1/lessons/<lesson_id>/reopen": COURSE | {"token"},
    "POST /lessons/<lesson_id>/reopen": COURSE,
    "DELETE /api/v1/receipts/<receipt>": ANYONE,
    "POST /lessons/<lesson_id>/kiosk": COURSE,
    "POST /lectures/<lecture_id>/privacy": set(),  # no teacher uploaded this one
    "POST /lectures/<lecture_id>/delete": COURSE,
    "DELETE /api/v1/lectures/<lecture_id>": COURSE | {"token"},
    "POST /analyses/<analysis_id>/withdraw": OVERSEERS,
    "POST /analyses/<analysis_id>/delete": OVERSEERS,
    "POST /sign-out": STAFF,
}
CHANGING_THE_SESSION = {
    "POST /sign-in",
    "POST /account",
    "POST /lessons/<lesson_id>/kiosk",
    "POST /sign-out",
}
ACCOUNTS = {
    "administrator": ("administrator", ""),
    "head": ("head", ""),  # and so an officer of the whole school
    "department's officer": ("officer", "工学院", "理学院"),
    "dean": ("dean", "理学院"),
    "other officer": ("officer", "文学院"),
    "counsellor": ("counsellor", ""),
    "supervisor": ("supervisor", "理学院"),
    "other teacher": ("teacher", "理学院"),
}
FORM = {
    **dict.fromkeys(["username", "name", "department", "course", "title", "text"], "someone"),
    **dict.fromkeys(["password", "password_again", "old_password"], "a long password"),
    "terms": ["someone"],
    "wrong": "举证",
    "right": "矩阵",
    "role": "teacher",
    "active": "on",
    "sentiment": "neutral",
    "event": "taken",
    "ruling": "cleared",
    "step": "note",
    "kind": "open",
    "reason": "someone",
}
STRICT_BODIES = {
    "PATCH /api/v1/lectures/<lecture_id>/passages": {"start": 0, "text": "", "was": ""},
    "PATCH /api/v1/lessons/<lesson_id>": {"title": "someone"},
    "POST /api/v1/lessons/<lesson_id>/questions": {"text": "someone"},
}


def test_the_table_has_every_route(app):
    routes = {
        f"{method} {rule.rule}"
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert routes == ROUTES.keys()


def routes_offered(app, browser):
    """Follow the links from the home page, and collect the route of each link, form and poll."""
    waiting, seen, routes = ["/home"], set(), set()
    while waiting:
        reply = browser.get(here := waiting.pop(), follow_redirects=True)
        assert reply.status_code == 200, here
        for method, target in targets_in(reply.text):
            url = urlsplit(urljoin(reply.request.url, target))
            if url.scheme == "tel":  # on the preview of a student's page
                continue
            rule, _values = app.url_map.bind("").match(url.path, method, return_rule=True)
            routes.add(route := f"{method} {rule.rule}")
            is_page = method == "GET" and not re.search(r"\.|/live$", rule.rule)
            # Two accounts' pages are alike, but an open and a closed lesson's are not.
            key = url.path if "/lessons/" in route else route
            if is_page and ROUTES[route] != ANYONE and key not in seen:
                seen.add(key)
                waiting.append(url.geturl())
    return routes


def targets_in(html):
    page = BeautifulSoup(html, "html.parser", parse_only=SoupStrainer(["nav", "main"]))
    for name, method in {"href": "GET", "data-live": "GET", "data-url": "POST"}.items():
        yield from ((method, tag[name]) for tag in page.find_all(attrs={name: True}))
    for form in page("form"):
        for button in form("button"):
            yield form.get("method", "get").upper(), button.get("formaction", form.get("action"))


@pytest.mark.parametrize("role", sorted(ANYONE))
def test_each_role_is_offered_and_gets_into_only_what_it_should(role, app, database, browser_of):
    teacher = add_staff(database, "teacher", department="理学院")
    someone = add_staff(database, "someone")
    lesson = open_lesson(database, staff=teacher)
    receipt, *_ = say(database, lesson, PRAISE, PRAISE, COMPLAINT, HARASSMENT)
    question = asking.ask(database, teacher, lesson.id, asking.READY_MADE[0])
    say(database, lesson, "换元法", "换元法", "积分", question_id=question.id)
    close_lesson(database, lesson.id)
    marks.mark_misread(database, teacher, tokens.digest(receipt), "neutral")
    api_token = tokens.create_token(
        database, "", Purpose.API if role == "token" else Purpose.SUBMIT
    )
    uploader = add_staff(database, "uploader", "officer", "理学院")
    prediction_id = predicted_example(database, teacher, lesson.course_id)
    values = {
        **dict.fromkeys(["user_id", "kept_id"], someone.user_id),
        "lesson_id": lesson.id,
        "course_id": lesson.course_id,
        "question_id": question.id,
        "join_code": lesson.join_code,
        "lasting_code": lasting.code_of(database, teacher, lesson.course_id)[1].code,
        "receipt": receipt,
        "comment_id": tokens.digest(receipt),
        "case_id": list_cases(database, COMMAND_LINE)[0][0].row.id,
        WRITING[1:-1]: "note",
        "token": api_token,  # of the wrong kind for a link
        "extension": "txt",
        "path:filename": "base.css",
        KIND[1:-1]: "ratings",
        EXTENSION[1:-1]: "xlsx",
        "analysis_id": published(database, uploader, responses(("teacher", "高等数学"))),
    }
    values["import_id"] = imported(database, "课程名称,教师姓名,学院\n思政,待定,理学院")
    point = ThreadKind.FOLLOW_UP, threads.Subject(about="other"), "someone"
    values["thread_id"] = threads.start(database, uploader, lesson.course_id, *point)
    (poll,) = open_survey(database, uploader, lesson.course_id)
    values |= {"survey_id": poll.survey_id, "poll_id": poll.id}
    promise = replying.Words("someone", change="someone")
    values["reply_id"] = replying.reply(database, {}, teacher, lesson.course_id, None, promise).id
    values["task_id"] = imports.start(database, teacher, lesson.course_id, "a.txt", b"")
    if role in STAFF:
        staff = teacher if role == "teacher" else add_staff(database, "x", *ACCOUNTS[role])
    author = staff if role == "supervisor" else add_staff(database, "author", "supervisor")
    values["observation_id"] = shared_observation(database, author, lesson.course_id)

    @cache
    def signed_in():
        browser = browser_of(staff) if role in STAFF else app.test_client()
        if role in ("token", "recorder"):
            browser.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {api_token}"
        return browser, {"X-CSRFToken": browser.csrf_token()}

    def gets_in(route):
        browser, headers = signed_in()
        method, path = route.split(maxsplit=1)
        if path.endswith("/sheets"):
            path = path.replace("<analysis_id>", prediction_id)
        if "<lecture_id>" in path:  # each its own, as two routes delete it
            values["lecture_id"] = upload_lecture(database, lesson.course_id, b"audio")
        for name, value in values.items():
            path = path.replace(f"<{name}>", value)
        path += "?username=someone"
        path += f"&kiosk={codes.recent_kiosk_links(lesson)[0]}" if "/kiosk/" in path else ""
        file = io.BytesIO(f"{PRAISE}\n".encode()), "a.txt"
        body = (
            {"json": STRICT_BODIES.get(route, FORM)}
            if "/api/" in path
            else {"data": FORM | {"file": file}}
        )
        response = browser.open(path, method=method, headers=headers, **body)
        assert response.status_code not in (400, 500), route
        if route in CHANGING_THE_SESSION:
            signed_in.cache_clear()
        turned_away = (response.location or "").startswith("/sign-in")
        return response.status_code not in (401, 403, 404) and not turned_away

    if role in STAFF:
        open_lesson(database, class_size=3, staff=teacher, with_tickets=True)
        upload_lecture(database, lesson.course_id, b"audio")
        offered = routes_offered(app, signed_in()[0])
        # The table is for the office's analysis, and the teacher is offered their own.
        own = {route for route in offered if role == "teacher" and "<analysis_id>" in route}
        assert {route for route in offered - own if role not in ROUTES[route]} == set()
        assert ("GET /lessons/<lesson_id>" in offered) == (role in READERS)

    admitted = {route for route in ROUTES if gets_in(route)}

    assert admitted == {route for route in ROUTES if role in ROUTES[route]}


def test_a_cookie_alone_changes_nothing(database, browser_of):
    browser = browser_of(add_staff(database, "root", "administrator"))
    lesson = open_lesson(database)
    link = users.invite(database, COMMAND_LINE, add_staff(database, "invited").username)

    for route, roles in ROUTES.items():
        method, path = route.replace("<lesson_id>", lesson.id).split(maxsplit=1)
        path = path.replace(KIND, "ratings").replace(WRITING, "note")
        path = path.replace("/welcome/<token>", f"/welcome/{link.token}")
        if method == "POST" and not (roles == ANYONE and "/api/" in path):
            assert browser.post(path, json=FORM).status_code == 400, route
