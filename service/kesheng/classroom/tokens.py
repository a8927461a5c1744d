"""Administrators' API tokens. Only a digest is stored."""

import secrets
from collections.abc import Sequence
from hashlib import sha256

from kesheng.classroom.campus import Campus
from kesheng.errors import NotFound
from kesheng.store import queries
from kesheng.store.schema import TokenRow


def digest(secret: str) -> str:
    """A fast hash is enough for secrets that are long and random."""
    return sha256(secret.encode()).hexdigest()


def create_token(campus: Campus, name: str) -> str:
    token = f"ks_{secrets.token_urlsafe(32)}"
    with campus.database.writing() as session:
        session.add(TokenRow(name=name, digest=digest(token)))
    return token


def find_token(campus: Campus, token: str) -> TokenRow | None:
    with campus.database.reading() as session:
        return queries.token_by_digest(session, digest(token))


def list_tokens(campus: Campus) -> Sequence[TokenRow]:
    with campus.database.reading() as session:
        return queries.all_tokens(session)


def revoke_token(campus: Campus, token_id: str) -> None:
    with campus.database.writing() as session:
        token = session.get(TokenRow, token_id)
        if token is None:
            raise NotFound(f"No token has the id {token_id}. See `kesheng token list`.")
        session.delete(token)
