from contextlib import suppress
from datetime import timedelta

import pytest

from kesheng.classroom.staff import sign_in, tokens, users
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.errors import BadInput, Conflict, NotFound, Throttled
from kesheng.store.schema import Purpose, Role
from tests.classroom_helpers import add_staff

PASSWORD, ADDRESS = "a long password", "192.0.2.1"


def enrol(campus, username):
    invitation = users.add_user(campus, COMMAND_LINE, username, "", Role.TEACHER)
    return sign_in.accept_invitation(campus, invitation.token, PASSWORD)


def test_guessing_a_password_is_throttled_and_others_still_sign_in(campus):
    enrol(campus, "target")
    enrol(campus, "colleague")
    for number in range(10):
        with suppress(BadInput):
            sign_in.sign_in(campus, "Target", f"guess {number}", f"192.0.2.{number}")

    with pytest.raises(Throttled):
        sign_in.sign_in(campus, "target", PASSWORD, ADDRESS)
    assert sign_in.sign_in(campus, "colleague", PASSWORD, ADDRESS)


@pytest.mark.parametrize("username", ["nobody", "invited"])
def test_there_is_no_default_password(campus, username):
    add_staff(campus, "invited")

    with pytest.raises(BadInput, match="wrong"):
        sign_in.sign_in(campus, username, "", ADDRESS)


def test_a_new_password_ends_other_sessions(campus):
    old_session = enrol(campus, "teacher")
    staff = sign_in.signed_in(campus, old_session)

    new_session = sign_in.change_password(campus, staff, PASSWORD, "another password", ADDRESS)

    assert sign_in.signed_in(campus, old_session) is None
    assert sign_in.signed_in(campus, new_session) == staff


def test_disabling_ends_sessions_links_and_the_password(campus, run_cli):
    session = enrol(campus, "teacher")
    link_token = run_cli("user", "invite", "teacher").stdout.strip().rpartition("/")[2]

    run_cli("user", "disable", "teacher")

    assert "disabled" in run_cli("user", "list").stdout
    assert sign_in.signed_in(campus, session) is None
    with pytest.raises(NotFound):
        sign_in.invited_user(campus, link_token)
    with pytest.raises(BadInput):
        sign_in.sign_in(campus, "teacher", PASSWORD, ADDRESS)
    run_cli("user", "enable", "teacher")
    assert sign_in.sign_in(campus, "teacher", PASSWORD, ADDRESS)


def test_sessions_expire(campus, monkeypatch):
    monkeypatch.setitem(tokens.LIFETIMES, Purpose.SIGN_IN, timedelta(0))

    assert sign_in.signed_in(campus, enrol(campus, "teacher")) is None


def test_an_administrator_cannot_lock_themselves_out(campus):
    root = add_staff(campus, "root", "administrator")

    with pytest.raises(Conflict):
        users.update_user(campus, root, "root", role=Role.TEACHER, department="", active=True)
