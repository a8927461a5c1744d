import click

from kesheng.accounts import users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.cli.output import notices, results
from kesheng.settings import load_settings
from kesheng.store.connections import open_database
from kesheng.store.database import Database
from kesheng.store.schema import Role


@click.group()
def command() -> None:
    """Add, list and disable staff, and replace a forgotten password."""


@command.command()
@click.argument("username")
@click.option("--name", default="", help="As pages show it. By default, the username.")
@click.option(
    "--role", type=click.Choice([role.value for role in Role]), default="teacher", show_default=True
)
@click.option("--department", default="", help="An officer or counsellor with none serves all.")
@click.option("--handles-cases", is_flag=True, help="They read reports, as a counsellor does.")
def add(username: str, name: str, role: str, department: str, handles_cases: bool) -> None:
    """Add someone, and print the one-time link at which they choose a password."""
    _print_link(
        users.add_user(
            _database(),
            COMMAND_LINE,
            username,
            name,
            Role(role),
            department,
            handles_cases=handles_cases,
        )
    )


@command.command()
@click.argument("username")
def invite(username: str) -> None:
    """Print a one-time link at which someone chooses a new password."""
    _print_link(users.invite(_database(), COMMAND_LINE, username))


@command.command("list")
def list_() -> None:
    """Show each username, role, name and department."""
    for user in users.list_users(_database(), COMMAND_LINE):
        role = user.role if user.active else "disabled"
        results.print(f"{user.username:16} {role:14} {user.name}  {user.department}")


@command.command()
@click.argument("username")
def disable(username: str) -> None:
    """Sign someone out everywhere, and keep them out."""
    _set_active(username, active=False)


@command.command()
@click.argument("username")
def enable(username: str) -> None:
    """Let a disabled user sign in again."""
    _set_active(username, active=True)


def _database() -> Database:
    """Open the database. If the group did, `user add --help` would make or migrate it."""
    return click.get_current_context().with_resource(open_database(load_settings()))


def _set_active(username: str, *, active: bool) -> None:
    database = _database()
    user = users.find_user(database, COMMAND_LINE, username)
    users.update_user(
        database,
        COMMAND_LINE,
        username,
        role=user.role,
        department=user.department,
        active=active,
        handles_cases=user.handles_cases,
    )


def _print_link(invitation: users.Invitation) -> None:
    if not (site := load_settings().public_url or ""):
        notices.print("Put the server's address in front of this:")
    results.print(f"{site}/welcome/{invitation.token}")
