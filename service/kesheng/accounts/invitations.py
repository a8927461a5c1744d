"""A workbook of one-time links for everyone who cannot sign in yet, as after an import.

The database must hold no link that works. So the workbook is stored encrypted, and its key is
erased in the transaction that makes the links valid. From then on only the asker has it,
apart from what PostgreSQL retains of all erased data.
"""

from collections.abc import Sequence

from cryptography.fernet import Fernet, InvalidToken
from sqlalchemy import delete, select

from kesheng import jobs
from kesheng.accounts import audit, links, tasks, tokens, users
from kesheng.accounts.staff import MANAGERS, Staff
from kesheng.errors import NotFound
from kesheng.store.bulk import packed_insert
from kesheng.store.database import Database
from kesheng.store.schema import AuditRow, Purpose, TokenRow, UserRow
from kesheng.tables.writing import workbook_bytes

INVITE = jobs.Kind("invite_newcomers")


def start(
    database: Database, staff: Staff, sheet: str, headings: Sequence[str], link_start: str
) -> tuple[str, bytes]:
    """Return the task's id, and the key to its workbook. A link is `link_start` and a token.

    The `headings` are for the name, the username, the department and the link.
    """
    staff.require(*MANAGERS)
    tasks.cancel(database, staff, INVITE)  # which might finish later, and end these links
    key = Fernet.generate_key()
    options = {"sheet": sheet, "headings": headings, "link_start": link_start}
    return tasks.start(database, staff, INVITE, key, **options), key


def invite_newcomers(task: tasks.Task) -> None:
    is_newcomer = links.invitable_by(task.staff) & ~users.CAN_SIGN_IN
    with task.database.reading() as session:
        newcomers = session.scalars(users.IN_ORDER.where(is_newcomer)).all()
    invited = {user: tokens.new_token() for user in newcomers}
    rows = [
        [user.name, user.username, user.department, task.options["link_start"] + token]
        for user, token in invited.items()
    ]
    workbook = workbook_bytes({task.options["sheet"]: [task.options["headings"], *rows]})
    task.report(0.7)
    maker = links.maker_of(task.staff)
    made = [
        tokens.columns_of(token, Purpose.INVITATION, user, maker) for user, token in invited.items()
    ]
    entries = [audit.columns_of(task.staff, audit.Action.INVITE, user.username) for user in invited]
    add_links = packed_insert(task.database.dialect, TokenRow, made)
    add_entries = packed_insert(task.database.dialect, AuditRow, entries)
    with task.finishing(Fernet(task.data).encrypt(workbook), count=len(invited)) as session:
        users.lock_accounts(session)
        still_new = select(UserRow.id).where(is_newcomer)
        if set(session.scalars(still_new)) != {user.id for user in newcomers}:
            raise tasks.Outdated
        earlier = delete(TokenRow).filter_by(purpose=Purpose.INVITATION)
        session.execute(earlier.where(TokenRow.user_id.in_(still_new)))
        session.execute(add_links)
        session.execute(add_entries)


def workbook(database: Database, staff: Staff, task_id: str, key: bytes) -> bytes:
    staff.require(*MANAGERS)
    try:
        return Fernet(key).decrypt(tasks.product(database, staff, task_id))
    except (InvalidToken, ValueError):
        raise NotFound("These links open only where they were asked for. Make new ones.") from None
