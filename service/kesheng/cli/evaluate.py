import click

from kesheng.cli import evaluate_opinion, evaluate_speech

command = click.Group(
    help="Measure recognition and opinion reading.",
    commands={"speech": evaluate_speech.command, "opinion": evaluate_opinion.command},
)
