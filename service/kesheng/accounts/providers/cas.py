"""CAS 2 and 3, through python-cas."""

import logging
from collections.abc import Mapping
from typing import Any

import requests
from cas import CASClient

from kesheng.accounts.providers.base import Attempt, callback_url, nonsense, number_in, refusal
from kesheng.accounts.providers.connection import guarded
from kesheng.settings import Settings

logging.getLogger("cas").disabled = True  # it quotes each answer, with the person's number


class Cas:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def sign_in_url(self, attempt: Attempt) -> str:
        return str(self._client(attempt).get_login_url())

    def number(self, attempt: Attempt, answer: Mapping[str, str]) -> str:
        user, attributes, _proxy_ticket = self._client(attempt).verify_response(
            self._validation(attempt, answer.get("ticket", ""))
        )
        if not user:
            raise refusal()
        name = self._settings.sign_in_attribute
        return number_in(attributes or {}, name) if name else number_in({"user": user}, "user")

    def sign_out_url(self) -> str:
        return str(self._client(Attempt(afresh=False)).get_logout_url())

    def check(self) -> None:
        attempt = Attempt(afresh=False)
        if b"authenticationFailure" not in self._validation(attempt, f"ST-{attempt.nonce}"):
            raise nonsense()

    def _validation(self, attempt: Attempt, ticket: str) -> bytes:
        with guarded(requests.Session(), self._settings) as session:
            # python-cas asks only the browser to renew, and its user could take that out.
            session.params = {"renew": "true"} if attempt.afresh else {}
            return bytes(self._client(attempt, session).get_verification_response(ticket)).strip()

    def _client(self, attempt: Attempt, session: requests.Session | None = None) -> Any:
        return CASClient(
            version=2 if self._settings.sign_in == "cas2" else 3,
            server_url=self._settings.sign_in_url,
            # CAS has no state of its own, but a ticket is good for one service address only.
            service_url=f"{callback_url(self._settings)}?state={attempt.state}",
            renew=attempt.afresh,
            session=session,
        )
