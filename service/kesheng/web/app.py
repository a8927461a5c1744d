"""The Flask application."""

import io
from importlib.metadata import version
from typing import IO, Any

import pydantic_core
from apiflask import APIFlask
from flask import Request, Response
from flask.json.provider import DefaultJSONProvider

from kesheng.classroom.campus import Campus
from kesheng.web import api, bodies, errors, health, openapi

PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class InMemoryRequest(Request):
    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        # Werkzeug would spool a voice to a temporary file, where deleting does not erase it.
        return io.BytesIO()


class StrictJson(DefaultJSONProvider):
    ensure_ascii = False
    sort_keys = False

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        # Unlike the standard parser, this refuses lone surrogates and endless nesting.
        return pydantic_core.from_json(s)


def create_app(campus: Campus) -> APIFlask:
    # No docs page: Swagger UI would load from a CDN.
    app = APIFlask(__name__, title="Kesheng", version=version("kesheng"), docs_path=None)
    app.request_class = InMemoryRequest
    app.json = StrictJson(app)
    app.extensions["campus"] = campus
    app.register_blueprint(api.blueprint)
    app.register_blueprint(health.blueprint)
    app.before_request(bodies.limit_body)
    app.after_request(_add_private_headers)
    errors.install(app)
    openapi.install(app)
    campus.reader()  # loaded now, or the first student would wait for it
    return app


def _add_private_headers(response: Response) -> Response:
    response.headers.update(PRIVATE_HEADERS)
    return response
