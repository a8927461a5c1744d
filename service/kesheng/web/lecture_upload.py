"""A lecture's multipart body, which is the only one that is not read into memory."""

import re
from pathlib import PurePath
from typing import IO, Any, cast

from flask import request
from werkzeug.formparser import FormDataParser

from kesheng.errors import BadInput
from kesheng.lectures.limits import MAX_LECTURE_BYTES
from kesheng.lectures.uploads import Upload

FORM_BYTES = 64 * 2**10  # for the boundaries, the file's name and the title
MAX_PARTS = 4


def is_under_way() -> bool:
    return request.endpoint == "lecture_api.upload_lecture"


def declared_bytes() -> int:
    """The least that the file can be."""
    return max(0, (request.content_length or 0) - FORM_BYTES)


def is_private() -> bool:
    """It comes in the address, so that a refusal need not wait for the whole file."""
    asked = request.args.get("private", "false")
    if asked not in ("true", "false"):
        raise BadInput('"private" is true or false.')
    return asked == "true"


def track() -> int | None:
    asked = request.args.get("track", "")
    if asked and not re.fullmatch("[1-9][0-9]?", asked):
        raise BadInput('"track" is the number of an audio track, from 1 to 99.')
    return int(asked) if asked else None


def receive(upload: Upload) -> str:
    """Write the file to `upload`, and return its title."""

    def destination(*_args: Any, **_kwargs: Any) -> IO[bytes]:
        return cast(IO[bytes], upload)

    _stream, form, files = FormDataParser(
        destination,
        max_form_memory_size=request.max_form_memory_size,
        # Past the file's own limit, whose refusal says more.
        max_content_length=MAX_LECTURE_BYTES + 4 * FORM_BYTES,
        max_form_parts=MAX_PARTS,
    ).parse_from_environ(request.environ)
    match list(files.items(multi=True)):
        case [("audio", file)]:
            return form.get("title", "").strip() or PurePath(file.filename or "").stem
    raise BadInput(
        'Send one whole recording, as a multipart file named "audio", its name in UTF-8.'
    )
