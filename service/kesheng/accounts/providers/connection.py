"""How the provider is reached, whichever library asks."""

from typing import Any, TypeVar

import requests
from requests.adapters import HTTPAdapter

from kesheng.accounts.providers import base
from kesheng.errors import Unavailable
from kesheng.settings import Settings, is_safe_for_passwords

AnySession = TypeVar("AnySession", bound=requests.Session)


def guarded(session: AnySession, settings: Settings) -> AnySession:
    """Give every request a time limit and a checked certificate, redirected ones included."""
    for scheme in ("http://", "https://"):
        session.mount(scheme, _GuardedAdapter(settings))
    return session


class _GuardedAdapter(HTTPAdapter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        # Not on the session, where REQUESTS_CA_BUNDLE would override it.
        self._trust = {"verify": str(settings.sign_in_ca)} if settings.sign_in_ca else {}

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        if not is_safe_for_passwords(str(request.url)):
            raise Unavailable("The school's sign-in names an address without HTTPS.")
        options.update(self._trust, timeout=base.PATIENCE_S)
        try:
            return super().send(request, **options)
        except requests.exceptions.SSLError:
            raise Unavailable(
                "The certificate of the school's sign-in cannot be trusted."
            ) from None
        except (requests.Timeout, requests.ConnectionError):
            raise base.silence() from None
