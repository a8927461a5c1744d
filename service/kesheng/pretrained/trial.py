"""Try a model in a child process.

Damaged files can crash an engine, and a child's memory and open files go back to the system at
once.
"""

from collections.abc import Callable
from contextlib import closing
from tempfile import TemporaryFile
from typing import TypeVar

from kesheng.errors import BadInput, KeshengError
from kesheng.processes import Child, Crashed, Interrupted

Answer = TypeVar("Answer")


def try_model(trial: Callable[[], Answer], suspect: str = "may be damaged") -> Answer:
    """Return what `trial` returns. Any failure raises BadInput, in one line."""
    with TemporaryFile() as engine_output, closing(Child(engine_output)) as child:
        try:
            return child.call(trial)
        except KeshengError as error:
            raise BadInput(" ".join(str(error).split())) from None
        except (Crashed, Interrupted) as crash:
            engine_output.seek(0)
            printed = engine_output.read().decode(errors="replace")
            said = getattr(crash, "detail", "").strip() or printed.strip() or str(crash)
            last_words = said.rpartition("\n")[2]
            raise BadInput(f"The model crashed its engine, and {suspect}: {last_words}") from None
