import click

from kesheng.cli.driver_messages import driver_messages_hidden
from kesheng.cli.output import results
from kesheng.operations.doctor import CHECKS, Verdict, examine
from kesheng.settings import load_settings


@click.command()
@click.argument("checks", nargs=-1, type=click.Choice(list(CHECKS)))
def command(checks: tuple[str, ...]) -> None:
    """Check this installation, or these parts of it. Nothing is changed or downloaded."""
    settings, has_failed = load_settings(), False
    for name in checks or CHECKS:
        with driver_messages_hidden():
            verdict, found, advice = examine(settings, name)
        results.print(f"{verdict:8} {name:12} {found}")
        if advice:
            results.print(f"{'':21} → {advice}")
        has_failed |= verdict is Verdict.FAILED
    if has_failed:
        raise SystemExit(1)
