import click

from kesheng.classroom.campus import Campus, open_campus
from kesheng.classroom.staff import users
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.cli.output import notices, results
from kesheng.settings import load_settings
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
@click.option("--department", default="", help="An officer with none oversees them all.")
def add(username: str, name: str, role: str, department: str) -> None:
    """Add someone, and print the one-time link at which they choose a password."""
    campus = _campus()
    _print_link(
        campus, users.add_user(campus, COMMAND_LINE, username, name, Role(role), department)
    )


@command.command()
@click.argument("username")
def invite(username: str) -> None:
    """Print a one-time link at which someone chooses a new password."""
    campus = _campus()
    _print_link(campus, users.invite(campus, COMMAND_LINE, username))


@command.command("list")
def list_() -> None:
    """Show each username, role, name and department."""
    for user in users.list_users(_campus(), COMMAND_LINE):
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


def _campus() -> Campus:
    """Not opened by the group, or `user add --help` would make or migrate the database."""
    return click.get_current_context().with_resource(open_campus(load_settings()))


def _set_active(username: str, *, active: bool) -> None:
    campus = _campus()
    user = users.find_user(campus, COMMAND_LINE, username)
    users.update_user(
        campus, COMMAND_LINE, username, role=user.role, department=user.department, active=active
    )


def _print_link(campus: Campus, invitation: users.Invitation) -> None:
    if not campus.settings.public_url:
        notices.print("Put the server's address in front of this:")
    results.print(f"{campus.settings.public_url or ''}/welcome/{invitation.token}")
