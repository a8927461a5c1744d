"""Kesheng (课声): offline classroom feedback, from spoken Mandarin to a teaching score."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kesheng.shortcuts import analyze_file, read_comment, transcribe

__all__ = ["analyze_file", "read_comment", "transcribe"]

# Nothing may call home, and both libraries read their switch when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> object:
    """Import these on first use, since it takes seconds that no command should wait for."""
    if name in __all__:
        return getattr(import_module("kesheng.shortcuts"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
