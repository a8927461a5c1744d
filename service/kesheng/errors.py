"""Failures that a user can act on. Each message is one line that names the cause."""

from collections.abc import Sequence


class KeshengError(Exception):
    """The command line prints these as one line; the API gives each kind its own status."""


class BadInput(KeshengError):
    """A file, text or option that cannot be used as it is."""


class Ambiguous(BadInput):
    """A file that can be read in more than one way, until `option` says which.

    `option` is the field of the job's options, such as "target": a command spells it `--target`
    and a page asks for it, offering `choices` if there are any. `column` is the one in doubt, or
    None when the doubt is which column to take. `file` is a name with no folder.
    """

    def __init__(
        self,
        file: str,
        doubt: str,
        *,
        option: str,
        column: str | None = None,
        choices: Sequence[str] = (),
    ) -> None:
        where = file if column is None else f"{file}, column {column!r}"
        listed = ", ".join(map(repr, choices[:12])) + (", …" if choices[12:] else "")
        remedy = f"Settle it with --{option.replace('_', '-')}{f': {listed}' if choices else ''}."
        super().__init__(f"{where}: {doubt} {remedy}")
        self.file = file
        self.doubt = doubt
        self.option = option
        self.column = column
        self.choices = tuple(choices)


class TooLarge(KeshengError):
    """Input past a stated limit."""


class NotFound(KeshengError):
    """Nothing goes by that name, code or receipt."""


class Conflict(KeshengError):
    """The request came too early or too late, such as a comment for a closed lesson."""


class Unavailable(KeshengError):
    """Something the job needs is missing or busy, and a later try may work."""


class Forbidden(KeshengError):
    """The person asking may not do this."""


class Throttled(KeshengError):
    """Too many wrong guesses of a code or a password."""

    def __init__(self, message: str, retry_after_s: int) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s
