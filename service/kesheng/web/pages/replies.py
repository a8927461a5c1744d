"""What several pages do alike with forms and files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import make_response, redirect, request, url_for
from werkzeug import Response

from kesheng.errors import BadInput, TooLarge
from kesheng.web.downloads import file_name


def go_to(endpoint: str, **values: str) -> Response:
    return redirect(url_for(f"pages.{endpoint}", **values), 303)  # type: ignore[arg-type]


def fragment(html: str) -> Response:
    """Part of a page that is polled. It is sent again only when it has changed."""
    response = make_response(html)
    response.add_etag()
    return response.make_conditional(request)


def optional_number(field: str) -> int | None:
    typed = request.form.get(field, "").strip()
    if typed and not re.fullmatch(r"\d{1,9}", typed):
        raise BadInput(f"{typed} is not a whole number.")
    return int(typed) if typed else None


@contextmanager
def uploaded_file() -> Iterator[Path]:
    """The form's file, on disk for the length of the block, under its own name."""
    upload = request.files.get("file")
    if not upload or not upload.filename:
        raise BadInput("Choose a file.")
    with TemporaryDirectory(prefix="kesheng-") as folder:
        path = Path(folder, file_name(upload.filename))
        upload.save(path)
        try:
            yield path
        except (BadInput, TooLarge) as error:
            refusal = TooLarge if isinstance(error, TooLarge) else BadInput
            raise refusal(str(error).replace(str(path), path.name)) from None
