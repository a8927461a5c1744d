from kesheng.accounts.tokens import staff_by_token
from kesheng.settings import Settings
from tests.service_helpers import bytes_on_disk


def test_a_token_is_printed_alone_stored_hashed_and_revocable(run_cli, database):
    (token,) = run_cli("token", "create", "--name", "教务处").stdout.splitlines()
    assert staff_by_token(database, token).name == "教务处"
    assert token.encode() not in bytes_on_disk(Settings().home)

    token_id = run_cli("token", "list").stdout.split()[0]
    run_cli("token", "revoke", token_id)

    assert staff_by_token(database, token) is None
    assert run_cli("token", "revoke", token_id).exit_code == 1
