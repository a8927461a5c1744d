"""Keys that every process of one installation must agree on."""

import secrets

from kesheng.store.database import Database
from kesheng.store.schema import SecretRow


def secret_key(database: Database, name: str) -> bytes:
    """Made when it is first asked for."""
    with database.writing() as session:
        secret = session.get(SecretRow, name)
        if secret is None:
            session.add(secret := SecretRow(name=name, value=secrets.token_bytes(32)))
        return secret.value
