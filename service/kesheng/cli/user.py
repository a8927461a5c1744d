import click

from kesheng.classroom.campus import Campus, open_campus
from kesheng.classroom.staff import users
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.cli.output import notices, results
from kesheng.settings import load_settings
from kesheng.store.schema import Role


@click.group()
@click.pass_context
def command(context: click.Context) -> None:
    """Add, list and disable staff, and replace a forgotten password."""
    context.obj = context.with_resource(open_campus(load_settings()))


@command.command()
@click.argument("username")
@click.option("--name", default="")
@click.option("--role", type=click.Choice([role.value for role in Role]), default="teacher")
@click.option("--department", default="", help="An officer with none oversees them all.")
@click.pass_obj
def add(campus: Campus, username: str, name: str, role: str, department: str) -> None:
    """Add someone, and print the one-time link at which they choose a password."""
    _print_link(
        campus, users.add_user(campus, COMMAND_LINE, username, name, Role(role), department)
    )


@command.command()
@click.argument("username")
@click.pass_obj
def invite(campus: Campus, username: str) -> None:
    """Print a one-time link at which someone chooses a new password."""
    _print_link(campus, users.invite(campus, COMMAND_LINE, username))


@command.command("list")
@click.pass_obj
def list_(campus: Campus) -> None:
    """Show each username, role, name and department."""
    for user in users.list_users(campus, COMMAND_LINE):
        role = user.role if user.active else "disabled"
        results.print(f"{user.username:16} {role:14} {user.name}  {user.department}")


@command.command()
@click.argument("username")
@click.pass_obj
def disable(campus: Campus, username: str) -> None:
    """Sign someone out everywhere, and keep them out."""
    _set_active(campus, username, active=False)


@command.command()
@click.argument("username")
@click.pass_obj
def enable(campus: Campus, username: str) -> None:
    """Let a disabled user sign in again."""
    _set_active(campus, username, active=True)


def _set_active(campus: Campus, username: str, *, active: bool) -> None:
    user = users.find_user(campus, COMMAND_LINE, username)
    users.update_user(
        campus, COMMAND_LINE, username, role=user.role, department=user.department, active=active
    )


def _print_link(campus: Campus, invitation: users.Invitation) -> None:
    if not campus.settings.public_url:
        notices.print("Put the server's address in front of this:")
    results.print(f"{campus.settings.public_url or ''}/welcome/{invitation.token}")
