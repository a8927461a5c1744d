"""Files to save, under names that every system takes."""

import io
import re

from flask import send_file
from werkzeug import Response


def download(content: bytes, name: str) -> Response:
    response = send_file(io.BytesIO(content), as_attachment=True, download_name=file_name(name))
    response.headers["Cache-Control"] = "no-store"
    return response


def file_name(name: str) -> str:
    return re.sub(r"[^\w .()（）-]", "_", name)[-60:].strip(". ") or "file"
