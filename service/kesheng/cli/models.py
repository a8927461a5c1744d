"""`kesheng models`: list, download and import speech models."""

from pathlib import Path

import click
from rich.table import Table

from kesheng.cli.output import json_option, notices, print_json, results
from kesheng.cli.speech_model import open_shelf
from kesheng.errors import NotFound
from kesheng.settings import Settings, load_settings
from kesheng.speech.catalogue import AUTOMATIC_ORDER, CATALOGUE
from kesheng.speech.choice import reconsider, remembered_name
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
    active = settings.model or remembered_name(shelf)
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
@click.argument("name", default=AUTOMATIC_ORDER[0])
def pull(name: str) -> None:
    """Download a model, by default the recommended one. HF_ENDPOINT names a mirror of the hub."""
    if name not in CATALOGUE:
        raise NotFound(f"No model to download is called {name}. There are {', '.join(CATALOGUE)}.")
    settings = load_settings()
    with open_shelf(settings) as shelf:
        results.print(f"{name} is in {shelf.pull(CATALOGUE[name])}")
        _say_which_is_in_use(settings, shelf, name)


@command.command("import")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="What to call it. By default, the name of its folder.")
def import_model(source: Path, name: str | None) -> None:
    """Install a Whisper or Vosk model from a folder or zip, with no network."""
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
    active = settings.model or default
    if active == new_name:
        notices.print(f"{new_name} is now in use.")
    elif active:
        notices.print(f"{active} is in use. For {new_name}, set KESHENG_MODEL or give --model.")
