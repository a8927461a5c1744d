"""Real sign-in providers on loopback. Each lets in whoever gives a number."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from operator import attrgetter

import authlib.deprecate  # noqa: F401  (later, its filter of warnings would override pytest's)
import requests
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
    import oidc_provider_mock
    from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request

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


@contextmanager
def cas_provider(folder):
    """Yield the address of django-cas-server, under a path. A process can start it once."""
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application

    apps = ["auth", "contenttypes", "sessions", "messages", "staticfiles"]
    settings.configure(
        ALLOWED_HOSTS=["127.0.0.1"],
        CAS_AUTH_CLASS="tests.cas_site.Anyone",
        CAS_NEW_VERSION_EMAIL_WARNING=False,  # both would look for it online
        CAS_NEW_VERSION_HTML_WARNING=False,
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": folder / "cas.db",
                "OPTIONS": {"init_command": "PRAGMA synchronous = OFF"},
            }
        },
        INSTALLED_APPS=[*(f"django.contrib.{name}" for name in apps), "cas_server"],
        LOGGING_CONFIG=None,
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        MIGRATION_MODULES=dict.fromkeys([*apps, "cas_server"]),
        ROOT_URLCONF="tests.cas_site",
        SECRET_KEY="for tests",
        STATIC_URL="/static/",
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ],
    )
    app = get_wsgi_application()
    with ThreadPoolExecutor() as thread:  # Django refuses a thread with Playwright's event loop
        thread.submit(_make_cas_tables).result()
    with serving(app) as url:
        yield f"{url}/authserver"


def _make_cas_tables():
    from cas_server.models import ServicePattern
    from django.core.management import call_command

    call_command("migrate", run_syncdb=True, verbosity=0)
    service = ServicePattern.objects.create(name="Kesheng", pattern=r"^http://127\.0\.0\.1:")
    service.attributs.create(name="*")
