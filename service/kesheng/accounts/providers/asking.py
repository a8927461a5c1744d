"""Asks the provider that the settings name, so that one that hangs holds up nothing else."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from cachetools.func import ttl_cache

from kesheng.accounts.providers import base
from kesheng.accounts.providers.base import Provider
from kesheng.errors import BadInput, KeshengError, NotFound
from kesheng.settings import Settings

MAX_QUESTIONS_AT_ONCE = 64  # a quarter of the server's threads
KEEP_METADATA_S = 600

Answer = TypeVar("Answer")

_places = threading.BoundedSemaphore(MAX_QUESTIONS_AT_ONCE)


def require_whole_setup(settings: Settings) -> None:
    needed = ["sign_in", "sign_in_url", "public_url"]
    needed += ["oidc_client_id"] if settings.sign_in == "oidc" else []
    missing = [name for name in needed if not getattr(settings, name)]
    if missing and (settings.sign_in or settings.sign_in_url):
        raise BadInput("The school's sign-in also needs the setting {name}.", name=missing[0])
    if settings.sign_in_ca and not settings.sign_in_ca.is_file():
        raise BadInput("{path} is not a file.", path=settings.sign_in_ca)


def ask(settings: Settings, question: Callable[[Provider], Answer]) -> Answer:
    """Call this outside any transaction. No error that it raises quotes the provider."""
    if not settings.has_school_sign_in:
        raise NotFound("The school's sign-in is not set up.")
    provider, answer = _provider(settings), Future[Answer]()

    def work() -> None:
        try:
            answer.set_result(question(provider))
        except KeshengError as error:
            answer.set_exception(error)
        except Exception:  # the libraries raise all kinds at an answer that is malformed
            answer.set_exception(base.nonsense())
        finally:
            _places.release()

    if not _places.acquire(blocking=False):
        raise base.silence()
    # A socket's own time limit covers neither the name's lookup nor an answer that trickles.
    threading.Thread(target=work, daemon=True).start()
    try:
        return answer.result(base.PATIENCE_S)
    except TimeoutError:
        raise base.silence() from None


@ttl_cache(ttl=KEEP_METADATA_S)
def _provider(settings: Settings) -> Provider:
    """The libraries are imported here, so that only a school that uses one waits for it."""
    if settings.sign_in == "oidc":
        from kesheng.accounts.providers.openid import OpenId

        return OpenId(settings)
    from kesheng.accounts.providers.cas import Cas

    return Cas(settings)
