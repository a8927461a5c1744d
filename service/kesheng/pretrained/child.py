"""Try a model in a child process.

Damaged files can crash an engine, and a child's memory and open files go back to the system at
once.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeVar, cast

from kesheng.errors import BadInput, KeshengError

Answer = TypeVar("Answer", bool, float, None)

_REFUSED_STATUS = 3


def in_child(
    job: Callable[..., Answer], *arguments: str | Path, suspect: str = "may be damaged"
) -> Answer:
    """Call a module's function with the arguments as text. Any failure raises BadInput."""
    name = f"{job.__module__}:{job.__name__}"
    child = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-m", __name__, name, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    answer = child.stdout.strip().rpartition("\n")[2]
    if child.returncode == _REFUSED_STATUS:
        raise BadInput(answer)
    if child.returncode:
        last_words = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
        raise BadInput(f"The model crashed its engine, and {suspect}: {last_words}")
    return cast(Answer, json.loads(answer))


if __name__ == "__main__":
    try:
        print(json.dumps(resolve_name(sys.argv[1])(*sys.argv[2:])))
    except KeshengError as error:
        print(*str(error).split())
        sys.exit(_REFUSED_STATUS)
