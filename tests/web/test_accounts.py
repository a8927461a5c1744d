"""Links, the head's invitations, departments, renaming, merging and the audit log."""

import csv
import io
from datetime import timedelta

import pytest

from kesheng.accounts import audit_search, departments, sign_in, users
from kesheng.accounts.audit import Action
from kesheng.accounts.audit_search import Search
from kesheng.accounts.staff import COMMAND_LINE, Staff
from kesheng.cases import handling, history
from kesheng.courses.catalogue import course_named
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.feedback.lessons import find_lesson
from kesheng.feedback.reviews import decide_case
from kesheng.personnel import department_renaming, merging
from kesheng.store.analysis_schema import AnalysisRow, Kind, Stage
from kesheng.store.case_schema import CaseKind, CaseState, Event
from kesheng.store.schema import Role, Row, UserRow, utc_now
from kesheng.teaching.overview import overview
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    add_handler,
    add_staff,
    bytes_stored,
    close_lesson,
    open_cases,
    open_lesson,
)


def now(database, username):
    return Staff.of(users.find_user(database, COMMAND_LINE, username))


def add_case(database, teacher_name, teacher_id=None):
    about = history.Subject("问卷", "理学院", "2026-2027-1", "", teacher_name, None, teacher_id)
    with database.writing() as session:
        return history.open_case(session, CaseKind.REPORT, about).id


def add_analysis(database, owner, course_id=None):
    row = AnalysisRow(kind=Kind.PREDICTION, stage=Stage.DONE, options={}, is_example=False)
    row.owner_id, row.departments, row.file_name = owner.user_id, owner.departments, "a.csv"
    row.course_id = course_id
    with database.writing() as session:
        session.add(row)
    return row.id


def test_a_link_outlives_reloads_and_double_clicks_until_it_is_replaced(database, browser_of):
    def link_after_sending_twice(path, **fields):
        pages = [root.page(root.submit(path, **fields).location) for _ in range(2)]
        (link,) = {page.select_one("#link").text for page in pages}
        return link.rpartition("/")[2]

    administrator = add_staff(database, "root", "administrator")
    root = browser_of(administrator)

    first = link_after_sending_twice("/admin/users", username="001", name="王芳", role="teacher")
    assert link_after_sending_twice("/admin/invitation", username="001") == first
    second = link_after_sending_twice("/admin/invitation", username="001", replacing=first)

    assert sign_in.invited_user(database, second).name == "王芳"
    assert second.encode() not in bytes_stored(database)
    assert not browser_of(administrator).page("/admin/invitation?username=001").select("#link")
    with pytest.raises(NotFound):
        sign_in.invited_user(database, first)
    root.submit("/admin/users", username="001", name="李明", role="teacher")
    assert "001" in root.notices()


def test_the_head_makes_links_only_for_new_teachers_under_them(database, browser_of):
    head = add_staff(database, "head", "head", "理学院", "工学院")
    add_staff(database, "far", department="文学院")
    add_staff(database, "dean", "dean", "理学院")
    names = "new", "known", "handler", "guest"
    new, known, _handler, guest = (add_staff(database, each, department="工学院") for each in names)
    browser_of(known)
    users.update_user(database, COMMAND_LINE, "handler", handles_cases=True)
    users.update_user(database, COMMAND_LINE, "guest", served=["文学院"])
    course_named(database, now(database, "guest"), "写作")
    users.update_user(database, COMMAND_LINE, "guest", served=[guest.department])

    assert users.invitable_ids(database, head) == {new.user_id}
    assert "far" not in {user.username for user in users.list_users(database, head)}
    with pytest.raises(Forbidden):
        users.invite(database, head, "known")
    for role, handles_cases in (Role.OFFICER, False), (Role.TEACHER, True):
        with pytest.raises(Forbidden):
            users.add_user(database, head, "x", "", role, "理学院", handles_cases=handles_cases)
    for served in [], ["文学院"], ["理学院", "文学院"]:
        with pytest.raises(BadInput):
            users.add_user(database, head, "x", "", Role.TEACHER, *served)

    link = users.add_user(database, head, "x", "", Role.TEACHER, "理学院").token
    assert sign_in.invited_user(database, link)
    users.update_user(database, COMMAND_LINE, "x", handles_cases=True)
    with pytest.raises(NotFound):
        sign_in.invited_user(database, link)


def test_the_head_reads_their_officers_work_and_nothing_of_cases(database, browser_of):
    head = add_staff(database, "head", "head", "理学院")
    near = add_staff(database, "near", "officer", "理学院")
    others = add_staff(database, "far", "officer"), add_staff(database, "wang", "teacher", "理学院")
    for person in near, *others:
        course_named(database, person, "数学")
    users.update_user(database, COMMAND_LINE, "near", handles_cases=True)
    browser_of(near)
    handling.read_case(database, now(database, "near"), add_case(database, "李明"))

    seen = [(entry.actor, entry.action) for entry in audit_search.entries(database, head)]

    assert seen == [("near", Action.SAVE_COURSE)]


@on_both_back_ends
def test_the_log_is_searched_and_exported_in_either_language(database, browser_of, monkeypatch):
    def found(**search):
        return [each.subject for each in audit_search.entries(database, root, Search(**search))]

    def exported(query):
        return list(csv.reader(io.StringIO(browser.get(f"/admin/audit.csv?{query}").text)))[1:]

    root = add_staff(database, "root", "administrator")
    add_staff(database, "=Wang", "dean", "理学院")
    users.update_user(database, root, "=wang", active=False)
    users.rename_user(database, root, root.user_id, "007", "赵敏")
    browser, later = browser_of(root), utc_now().date() + timedelta(days=2)

    assert found(words="已停用") == found(words="DISABLED saved") == ["=wang: disabled"]
    assert found(words="保存 院长", person="命令行") == ["=wang: dean 理学院"]
    for person in "赵", "００７", "root":
        assert found(person=person, action=Action.SAVE_USER) == ["=wang: disabled"]
    assert found(words="%") == found(first_day=later) == []
    assert found(last_day=later - timedelta(days=4)) == []
    assert found(first_day=later - timedelta(days=3), last_day=later) == found()
    assert "=wang：已停用" in browser.page("/admin/audit?from=0001-01-01&to=x").text

    monkeypatch.setattr(audit_search, "EXPORTED_AT_A_TIME", 1)
    subjects = [row[-1] for row in exported("action=saved+a+user&q=wang")]
    assert subjects == ["'=wang：已停用", "'=wang：院长 理学院"]
    _time, *last = exported("lang=en&q=wang")[0]
    assert last == ["赵敏", "007", Action.EXPORT_LOG, "wang"]


def test_users_are_found_by_number_and_changed_from_the_command_line(database, run_cli):
    run_cli("user", "add", "123", "--name", "王芳", "--department", "理学院")
    added = run_cli("user", "add", "li", "--role", "dean", *("--department", "理学完") * 2)
    assert "理学完 is a new department" in added.stderr

    run_cli("user", "change", "li", "--department", "理学院", "--department", "工学院")
    run_cli("user", "rename", "li", "456", "--name", "李明")

    assert run_cli("user", "list", "院长").stdout.split() == [
        "456",
        "dean",
        "李明",
        "理学院,",
        "工学院",
    ]
    assert run_cli("user", "list", "00123").stdout.split()[::2] == ["123", "王芳"]
    assert "merge" in run_cli("user", "rename", "456", "123").stderr
    assert run_cli("user", "merge", "456", "123", "--yes").exit_code == 0
    assert len(users.list_users(database, COMMAND_LINE)) == 1


def test_a_renamed_department_takes_its_people_courses_files_and_cases_along(database):
    dean = add_staff(database, "dean", "dean", "工学院", "理学院")
    officer = add_staff(database, "officer", "officer", "理学院")
    for name in "理学院", "工学院", "文学院":
        course_named(database, add_staff(database, name, department=name), name)
    add_handler(database, "handler", "理学院")
    add_case(database, "李明")
    analysis_id = add_analysis(database, officer)
    departments.add(database, COMMAND_LINE, " 医学完 ")

    for old, new in [("理学院", "数理学院"), ("医学完", "医学院")] * 2:
        department_renaming.rename(database, COMMAND_LINE, old, new)

    assert departments.served_by(database, COMMAND_LINE) == [
        "医学院",
        "工学院",
        "数理学院",
        "文学院",
    ]
    seen = overview(database, now(database, dean.username)).departments
    assert list(seen) == ["工学院", "数理学院"]
    assert open_cases(database, now(database, "handler"))
    with database.reading() as session:
        assert session.get_one(AnalysisRow, analysis_id).departments == ["数理学院"]


@on_both_back_ends
def test_merging_moves_all_and_gives_nobody_a_case_about_themselves(database):
    going, kept = add_staff(database, "王芳"), add_handler(database, "001")
    lessons = [open_lesson(database, title, staff=going) for title in ("数学", "物理")]
    own = open_lesson(database, "数学", staff=kept)
    close_lesson(database, own.id)
    with pytest.raises(Conflict, match="数学: A lesson is still open"):
        merging.merge(database, COMMAND_LINE, going.user_id, kept.user_id)
    close_lesson(database, lessons[0].id)
    add_analysis(database, going, lessons[0].course_id)
    taken, _ = add_case(database, "某人", going.user_id), add_case(database, "王芳老师")
    decide_case(database, kept, taken, Event.TAKEN, 0)
    users.update_user(database, COMMAND_LINE, "王芳", handles_cases=True)
    other = add_case(database, "李明")
    for revision, event in enumerate((Event.TAKEN, Event.CLOSED)):
        decide_case(database, now(database, "王芳"), other, event, revision)
    users.rename_user(database, COMMAND_LINE, going.user_id, "王芳", "王小芳")

    plan = merging.plan(database, COMMAND_LINE, going.user_id, kept.user_id)
    for _ in range(2):
        merging.merge(database, COMMAND_LINE, going.user_id, kept.user_id)

    assert [(each.lesson_count, bool(each.twin)) for each in plan.courses] == [
        (1, True),
        (1, False),
    ]
    assert plan.analysis_count == 1
    kept = now(database, "001")
    course_ids = [find_lesson(database, kept, each.id).course_id for each in lessons]
    assert course_ids == [own.course_id, lessons[1].course_id]
    assert open_cases(database, kept) == []
    assert handling.read_case(database, COMMAND_LINE, taken).row.state is CaseState.NEW
    decide_case(database, kept, other, Event.UNDONE, 2)
    assert handling.read_case(database, kept, other).row.owner.username == "001"
    opened = audit_search.entries(database, COMMAND_LINE, Search("001", Action.OPEN_LESSON))
    assert [entry.actor for entry in opened] == ["001", "王芳", "王芳"]
    with database.reading() as session:
        rows = [session.execute(table.select()).all() for table in Row.metadata.sorted_tables]
    assert going.user_id not in str(rows)


def test_no_merge_hands_an_administrator_a_teachers_predictions_or_scores(database):
    root, other = (add_staff(database, name, "administrator") for name in ("root", "other"))
    teacher, spare = add_staff(database, "wang"), add_staff(database, "spare")
    add_analysis(database, teacher, course_named(database, teacher, "数学"))

    for going, kept in (teacher, other), (spare, root), (root, other), (other, spare), (spare,) * 2:
        with pytest.raises(Conflict):
            merging.merge(database, root, going.user_id, kept.user_id)

    with database.reading() as session:
        assert session.query(UserRow).count() == 4
