"""Failures that a user can act on. Each message is one line that names the cause."""

from collections.abc import Sequence


class KeshengError(Exception):
    """The command line prints these as one line; the API gives each kind its own status."""


class BadInput(KeshengError):
    """A file, text or option that cannot be used as it is."""


class Ambiguous(BadInput):
    """A file that can be read in more than one way, until `option` says which.

    `option` is the field of the job's options, such as "target". The message spells it `--target`.
    A page asks `question`, which is in Chinese, and offers `choices` if there are any. `column` is
    the one in doubt, or None when the doubt is which column to take.
    """

    def __init__(
        self,
        message: str,
        *,
        question: str,
        option: str,
        column: str | None = None,
        choices: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.question = question if column is None else f"“{column}”一列：{question}"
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
