"""Run the `kesheng` command, and show each error as one plain line."""

import io
import sys
from importlib import import_module

import click

from kesheng.errors import KeshengError

# Each is `command` in the module of its name, imported only when it runs: some take seconds.
COMMANDS = {
    "demo": "Run the whole service on the bundled clips.",
    "serve": "Serve the pages and the API, with their workers.",
    "worker": "Transcribe for servers on other machines.",
    "record": "Take comments at the room's microphone.",
    "analyze": "Score recordings, text files or tables of comments.",
    "transcribe": "Turn recordings into text.",
    "ratings": "Analyse a questionnaire.",
    "predict": "Predict learning outcomes, and find who is at risk.",
    "models": "List, download and import the speech models and the text encoder.",
    "user": "Add, list, change and merge staff.",
    "token": "Create, list and revoke API tokens.",
    "doctor": "Check the model, microphone, certificate, disk, database and queue.",
    "backup": "Save the data, even while the service runs.",
    "restore": "Put a backup in place.",
    "train": "Train the opinion model.",
    "evaluate": "Measure recognition and opinion reading.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"kesheng.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
            raise
        except click.UsageError as error:
            # Without its context, click prints the cause alone and no usage lines.
            raise click.UsageError(error.format_message()) from error
        except KeshengError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            raise click.ClickException(cause) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kesheng")
def kesheng() -> None:
    """Kesheng (课声): spoken Mandarin in, a live classroom score out."""


def main() -> None:
    # Windows would write a redirected stream in its ANSI code page, which may lack Chinese.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    kesheng(prog_name="kesheng")
