"""Real sign-in providers on loopback. Each lets in whoever gives a number."""

import threading
from contextlib import contextmanager
from functools import cache
from operator import attrgetter

import oidc_provider_mock
import requests
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from werkzeug.serving import WSGIRequestHandler, make_server

PASSWORD = "the school's password"


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def serving(app, **options):
    """Yield the address of a WSGI application."""
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet, **options)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"{'https' if server.ssl_context else 'http'}://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@cache
def openid_app():
    """The mock was written for names that Authlib 1.10 has dropped, so it is given the new."""
    code = oidc_provider_mock._app.OpenIDCode
    code.get_client_claims = lambda self, _client: {"iss": self.get_jwt_config(None)["iss"]}
    code.resolve_client_private_key = lambda self, _client: self.get_jwt_config(None)["key"]
    for name in ("data", "redirect_uri"):
        setattr(FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")))
    return oidc_provider_mock.app(require_nonce=True)


def openid_settings(url, public_url="http://localhost"):
    """Return options for `Settings`. The default address is that of Flask's test client."""
    client = {"oidc_client_id": "kesheng", "oidc_client_secret": "secret"}
    provider = {"sign_in": "oidc", "sign_in_url": url, "sign_in_attribute": "sub"}
    return {"public_url": public_url, **provider, **client}


@contextmanager
def openid_provider():
    """Yield the options for `Settings` that use it."""
    with serving(openid_app()) as url:
        yield openid_settings(url)


def answer_of_openid(sign_in_url, number):
    """Fill in the provider's form, and return the address to which it sends the browser back."""
    return requests.post(sign_in_url, {"sub": number}, allow_redirects=False).headers["Location"]
