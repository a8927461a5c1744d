"""OpenID Connect's code flow with PKCE, through Authlib."""

from collections.abc import Mapping
from typing import Any

from authlib.integrations.base_client import (
    BaseApp,
    FrameworkIntegration,
    OAuth2Mixin,
    OAuthError,
    OpenIDMixin,
)
from authlib.integrations.requests_client import OAuth2Session

from kesheng.accounts.providers.base import Attempt, callback_url, nonsense, number_in, refusal
from kesheng.accounts.providers.connection import guarded
from kesheng.errors import Unavailable
from kesheng.settings import Settings

# Not `sub`, which may be a row number at the provider that is also someone else's 工号.
DEFAULT_CLAIM = "employee_number"
FRESH_FOR_S = 120  # time to read a page of consent


class _Client(OAuth2Mixin[Any], OpenIDMixin, BaseApp[Any]):
    """Authlib's client for Flask would keep each attempt in the cookie of a staff session."""


class OpenId:
    def __init__(self, settings: Settings) -> None:
        secret = settings.oidc_client_secret
        self._callback_url = callback_url(settings)
        self._claim = settings.sign_in_attribute or DEFAULT_CLAIM
        self._client = _Client(
            FrameworkIntegration("school"),
            client_id=settings.oidc_client_id,
            client_secret=secret.get_secret_value() if secret else None,
            server_metadata_url=f"{settings.sign_in_url}.well-known/openid-configuration",
            client_kwargs={"scope": settings.oidc_scope, "code_challenge_method": "S256"},
        )
        self._client.client_cls = lambda **options: guarded(OAuth2Session(**options), settings)

    def sign_in_url(self, attempt: Attempt) -> str:
        made = self._client.create_authorization_url(
            self._callback_url,
            state=attempt.state,
            nonce=attempt.nonce,
            code_verifier=attempt.code_verifier,
            **({"prompt": "login", "max_age": "0"} if attempt.afresh else {}),
        )
        return str(made["url"])

    def number(self, attempt: Attempt, answer: Mapping[str, str]) -> str:
        if not (answer.get("code") and (token := self._exchange(attempt, answer["code"]))):
            raise refusal()
        claims = self._client.parse_id_token(token, attempt.nonce)
        if claims is None:
            raise nonsense()
        # A user could take `prompt` out of the address. Not all providers give the time.
        signed_in_at_s = claims.get("auth_time")
        if attempt.afresh and signed_in_at_s and claims["iat"] - signed_in_at_s > FRESH_FOR_S:
            raise refusal()
        if self._claim not in claims and "userinfo_endpoint" in self._client.server_metadata:
            claims = self._client.userinfo(token=token | {"userinfo": claims})
        return number_in(claims, self._claim)

    def sign_out_url(self) -> str | None:
        if not self._client.load_server_metadata().get("end_session_endpoint"):
            return None
        return str(self._client.create_logout_url(client_id=self._client.client_id)["url"])

    def check(self) -> None:
        attempt = Attempt(afresh=False)
        self.sign_in_url(attempt)
        self._client.fetch_jwk_set()
        self._exchange(attempt, attempt.nonce)  # the client is checked before the code is

    def _exchange(self, attempt: Attempt, code: str) -> dict[str, Any] | None:
        methods = self._client.load_server_metadata().get("token_endpoint_auth_methods_supported")
        if self._client.client_secret and methods and "client_secret_basic" not in methods:
            self._client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        try:
            return self._client.fetch_access_token(
                self._callback_url, code=code, code_verifier=attempt.code_verifier
            )
        except OAuthError as error:
            if error.error in ("invalid_client", "unauthorized_client"):
                raise Unavailable(
                    "The school's sign-in does not accept Kesheng's client id or secret."
                ) from None
            return None
