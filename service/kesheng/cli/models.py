"""`kesheng models`: list, download and import speech models."""

from pathlib import Path

import click
from rich.table import Table

from kesheng.cli.output import json_option, notices, print_json, results
from kesheng.cli.speech_model import open_shelf
from kesheng.settings import Settings, load_settings
from kesheng.speech.catalogue import CATALOGUE
from kesheng.speech.choice import (
    name_on_disk,
    pull_named,
    pull_recommended,
    reconsider,
    remembered_name,
)
from kesheng.speech.shelf import Shelf


@click.group()
def command() -> None:
    """List, download and import speech models."""


@command.command("list")
@json_option
def list_models(as_json: bool) -> None:
    """Show the models on disk, and those that can be downloaded."""
    settings = load_settings()
    shelf = Shelf(settings.models)
    installed = shelf.names()
    active = name_on_disk(settings.model) if settings.model else remembered_name(shelf)
    rows = [
        {
            "name": name,
            "installed": name in installed,
            "active": name == active,
            "download_mb": CATALOGUE[name].download_mb if name in CATALOGUE else None,
            "summary": CATALOGUE[name].summary if name in CATALOGUE else "imported",
        }
        for name in dict.fromkeys([*CATALOGUE, *installed])
    ]
    if as_json:
        print_json({"folder": str(shelf.root), "active": active, "models": rows})
        return
    table = Table("model", "on disk", "download", "", box=None, pad_edge=False)
    for row in rows:
        size = f"{row['download_mb']} MB" if row["download_mb"] else ""
        table.add_row(
            str(row["name"]), "yes" if row["installed"] else "", size, str(row["summary"])
        )
    results.print(table)
    results.print(f"\nIn use: {active or 'none yet; the first run chooses'}")
    results.print(f"Folder: {shelf.root}")


@command.command()
@click.argument("name", required=False)
def pull(name: str | None) -> None:
    """Download a model, by default the best that can be had.

    NAME is one from `kesheng models list`, or a Whisper's hub name such as openai/whisper-medium.
    HF_ENDPOINT names a mirror of the hub.
    """
    settings = load_settings()
    with open_shelf(settings) as shelf:
        folder = pull_named(shelf, name) if name else pull_recommended(shelf)
        results.print(f"{folder.name} is in {folder}")
        _say_which_is_in_use(settings, shelf, folder.name)


@command.command("import")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="What to call it. By default, the name of its folder.")
def import_model(source: Path, name: str | None) -> None:
    """Install a SenseVoice, Whisper or Vosk model from a folder, zip or tar, with no network."""
    settings = load_settings()
    with open_shelf(settings) as shelf:
        model = shelf.import_model(source, name)
        results.print(f"{model.name} is in {model.folder}")
        if model.understands_mandarin:
            _say_which_is_in_use(settings, shelf, model.name)
        else:
            notices.print("It failed the Mandarin self-check, so it is used only when named.")


def _say_which_is_in_use(settings: Settings, shelf: Shelf, new_name: str) -> None:
    default = reconsider(shelf)
    active = name_on_disk(settings.model) if settings.model else default
    if active == new_name:
        notices.print(f"{new_name} is now in use.")
    elif active:
        notices.print(f"{active} is in use. For {new_name}, set KESHENG_MODEL or give --model.")
