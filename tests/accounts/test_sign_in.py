from contextlib import suppress
from datetime import timedelta

import pytest

from kesheng.accounts import sign_in, tokens, users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.accounts.throttle import Throttle
from kesheng.errors import BadInput, Conflict, NotFound, Throttled
from kesheng.store.schema import Purpose, Role
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff

PASSWORD, ADDRESS = "a long password", "192.0.2.1"


@pytest.fixture
def throttle(database):
    return Throttle(database)


def enrol(database, username):
    invitation = users.add_user(database, COMMAND_LINE, username, "", Role.TEACHER)
    return sign_in.accept_invitation(database, invitation.token, PASSWORD)


@on_both_back_ends
def test_guessing_a_password_is_throttled_and_others_still_sign_in(database, throttle):
    enrol(database, "target")
    enrol(database, "colleague")
    for number in range(10):
        with suppress(BadInput):
            sign_in.sign_in(database, throttle, "Target", f"guess {number}", f"192.0.2.{number}")

    with pytest.raises(Throttled):
        sign_in.sign_in(database, throttle, "target", PASSWORD, ADDRESS)
    assert sign_in.sign_in(database, throttle, "colleague", PASSWORD, ADDRESS)


@pytest.mark.parametrize("username", ["nobody", "invited"])
def test_there_is_no_default_password(database, throttle, username):
    add_staff(database, "invited")

    with pytest.raises(BadInput, match="wrong"):
        sign_in.sign_in(database, throttle, username, "", ADDRESS)


def test_a_new_password_ends_other_sessions(database, throttle):
    old_session = enrol(database, "teacher")
    staff = sign_in.signed_in(database, old_session)

    new_session = sign_in.change_password(
        database, throttle, staff, PASSWORD, "another password", ADDRESS
    )

    assert sign_in.signed_in(database, old_session) is None
    assert sign_in.signed_in(database, new_session) == staff


def test_disabling_ends_sessions_links_and_the_password(database, throttle, run_cli):
    session = enrol(database, "teacher")
    link_token = run_cli("user", "invite", "teacher").stdout.strip().rpartition("/")[2]

    run_cli("user", "disable", "teacher")

    assert "disabled" in run_cli("user", "list").stdout
    assert sign_in.signed_in(database, session) is None
    with pytest.raises(NotFound):
        sign_in.invited_user(database, link_token)
    with pytest.raises(BadInput):
        sign_in.sign_in(database, throttle, "teacher", PASSWORD, ADDRESS)
    run_cli("user", "enable", "teacher")
    assert sign_in.sign_in(database, throttle, "teacher", PASSWORD, ADDRESS)


def test_sessions_expire(database, monkeypatch):
    monkeypatch.setitem(tokens.LIFETIMES, Purpose.SIGN_IN, timedelta(0))

    assert sign_in.signed_in(database, enrol(database, "teacher")) is None


def test_an_administrator_cannot_lock_themselves_out(database):
    root = add_staff(database, "root", "administrator")

    with pytest.raises(Conflict):
        users.update_user(database, root, "root", role=Role.TEACHER)
