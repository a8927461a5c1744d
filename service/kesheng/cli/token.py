import click

from kesheng.classroom import tokens
from kesheng.classroom.campus import open_campus
from kesheng.cli.output import results
from kesheng.settings import load_settings


@click.group()
def command() -> None:
    """Create, list and revoke administrators' API tokens."""


@command.command()
@click.option("--name", default="administrator", help="What the token is for.")
def create(name: str) -> None:
    """Print a new token. It cannot be shown again."""
    with open_campus(load_settings()) as campus:
        results.print(tokens.create_token(campus, name))


@command.command("list")
def list_() -> None:
    """Show each token's id, date and name."""
    with open_campus(load_settings()) as campus:
        for token in tokens.list_tokens(campus):
            results.print(f"{token.id}  {token.created_at.astimezone():%Y-%m-%d}  {token.name}")


@command.command()
@click.argument("token_id")
def revoke(token_id: str) -> None:
    """Stop a token from working, at once."""
    with open_campus(load_settings()) as campus:
        tokens.revoke_token(campus, token_id)
