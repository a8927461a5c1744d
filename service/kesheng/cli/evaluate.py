import click

from kesheng.cli import evaluate_methods, evaluate_opinion, evaluate_speech

command = click.Group(
    help="Measure recognition and opinion reading, and compare methods.",
    commands={
        "speech": evaluate_speech.command,
        "opinion": evaluate_opinion.command,
        "comments": evaluate_methods.comments,
        "ratings": evaluate_methods.ratings,
    },
)
