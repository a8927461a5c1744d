"""Describe where a model can be downloaded from, and what its user is told of it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class HubFiles:
    repository: str
    names: tuple[str, ...]
    revision: str = "main"


@dataclass(frozen=True, slots=True)
class Archive:
    url: str


@dataclass(frozen=True, slots=True)
class Offer:
    name: str
    source: HubFiles | Archive
    download_mb: int
    summary: str
    # Shown on arrival, where the terms ask something of the user.
    licence: str = ""
