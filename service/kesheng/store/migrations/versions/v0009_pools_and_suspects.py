"""Flagged comments become cases, held-back ones join a pool, and lessons can be suspect.

Closed lessons keep their figures.
"""

import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_KIND_AND_STATE = {
    "REFERRED": ("REPORT", "NEW"),
    "HANDLED": ("REPORT", "CLOSED"),
    "SUSPECT": ("INSULT", "NEW"),
    "HIDDEN": ("INSULT", "CLOSED"),
}
_FLAGGED = """SELECT receipt_digest, review, reading, lessons.title AS source, closes_at, opened_at,
        courses.id AS course_id, courses.name, section, term, courses.department, teacher_id,
        users.name AS teacher_name
    FROM comments JOIN lessons ON lessons.id = lesson_id JOIN courses ON courses.id = course_id
    LEFT JOIN users ON users.id = teacher_id
    WHERE NOT held AND NOT withdrawn AND (review IN ('REFERRED', 'HANDLED')
        OR review IN ('SUSPECT', 'HIDDEN') AND state = 'CLOSED')"""
_IN_CLOSED = "lesson_id IN (SELECT id FROM lessons WHERE state = 'CLOSED')"


def upgrade() -> None:
    _add_columns()
    _open_cases()
    _carry_over_lessons()
    op.execute("ALTER TABLE comments DROP COLUMN stands_for_respondent")
    op.drop_index("ix_comments_lesson_id", "comments")
    waiting = ["lesson_id", "released", "status", "held", "is_aside", "has_vote"]
    op.create_index("ix_comments_lesson_id", "comments", waiting)
    op.drop_index("ix_comments_review", "comments")
    for table, name, *more in (
        ("comments", "review", "lesson_id"),
        ("comments", "speaker", "lesson_id"),
        ("comments", "pool", "lesson_id"),
        ("comments", "fingerprint"),
        ("lessons", "suspicion"),
    ):
        is_set = sa.column(name).is_not(None)
        op.create_index(
            f"ix_{table}_{name}", table, [name, *more], sqlite_where=is_set, postgresql_where=is_set
        )


def _add_columns() -> None:
    def flag(name: str) -> sa.Column[bool]:
        return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())

    def counter(name: str) -> sa.Column[int]:
        return sa.Column(name, sa.Integer, nullable=False, server_default="0")

    op.execute("ALTER TABLE comments RENAME COLUMN has_opinion TO has_vote")
    added: dict[str, list[sa.Column[Any]]] = {
        "comments": [
            sa.Column("speaker", sa.String),
            sa.Column("position", sa.Integer),
            *map(flag, ("stands_apart", "is_raised", "is_aside")),
            sa.Column("pool", sa.String(16)),
            sa.Column("fingerprint", sa.Integer),
        ],
        "lessons": [
            *map(flag, ("shows_comments", "rotates")),
            *map(counter, ("aside_count", "page_respondents", "bare_respondents")),
            sa.Column("is_recountable", sa.Boolean, nullable=False, server_default=sa.true()),
            sa.Column("usual_voters", sa.Integer),
            sa.Column("suspicion", sa.String(16)),
            sa.Column("ruling", sa.String(16)),
            sa.Column("ruling_reason", sa.String, nullable=False, server_default=""),
        ],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)


def _open_cases() -> None:
    connection, tables, now = op.get_bind(), sa.MetaData(), datetime.now(UTC).replace(tzinfo=None)
    tables.reflect(connection, only=["cases", "case_entries"])
    flagged = sa.text(_FLAGGED).columns(
        reading=sa.JSON, closes_at=sa.DateTime, opened_at=sa.DateTime
    )
    link = sa.text("UPDATE comments SET case_id = :case_id WHERE receipt_digest = :comment_id")
    for row in connection.execute(flagged).all():
        kind, state = _KIND_AND_STATE[row.review]
        ids = {"case_id": secrets.token_hex(12), "comment_id": row.receipt_digest}
        case = {name: getattr(row, name) for name in ("source", "course_id", "term", "department")}
        case |= {"id": ids["case_id"], "kind": kind, "state": state, "revision": 0}
        case |= {"concerns": row.reading["concerns"], "opened_on": row.opened_at, "alerts_sent": 0}
        case |= {"teacher_id": row.teacher_id, "teacher_name": row.teacher_name or ""}
        case["course_title"] = f"{row.name} {row.section}".strip()
        case["closed_at"] = row.closes_at if state == "CLOSED" else None
        case["alert_at"] = now if row.review == "REFERRED" else None
        entry = {"position": 0, "event": "STATEMENT", "at": row.opened_at, "spacer": bytes(4096)}
        entry["text"] = row.reading["text"]
        connection.execute(tables.tables["cases"].insert(), case)
        connection.execute(tables.tables["case_entries"].insert(), ids | entry)
        connection.execute(link, ids)
    op.execute("UPDATE comments SET review = 'REFERRED' WHERE review = 'HANDLED'")
    op.execute("UPDATE comments SET review = 'HIDDEN' WHERE review = 'SUSPECT'")


def _carry_over_lessons() -> None:
    is_postgres = op.get_bind().dialect.name == "postgresql"

    def field(column: str, name: str) -> str:
        return f"({column} ->> '{name}')" if is_postgres else f"json_extract({column}, '$.{name}')"

    has_opinion = f"{field('reading', 'sentiment')} != 'neutral'"
    is_shown = "released AND NOT withdrawn AND coalesce(review, '') != 'REFERRED'"
    for statement in (
        "UPDATE lessons SET tally = NULL",
        f"""UPDATE comments SET speaker = coalesce(respondent, receipt_digest), has_vote =
            {field("reading", "teaching")} != 'neutral' AND coalesce(review, '') != 'REFERRED'
        WHERE reading IS NOT NULL AND NOT {_IN_CLOSED}""",
        f"""UPDATE comments SET speaker = coalesce(respondent, receipt_digest)
        WHERE status != 'DONE' AND NOT {_IN_CLOSED}""",
        f"""UPDATE lessons SET shows_comments = min_group <= (SELECT count(*) FROM comments
            WHERE lesson_id = lessons.id AND stands_for_respondent AND {is_shown})
        WHERE state = 'CLOSED' AND comments_kept""",
        # Whose second opinion each was is lost, so they add no respondent, and the figures stay.
        f"""UPDATE comments SET respondent = lesson_id WHERE receipt_digest IN (
            WITH seconds AS (SELECT receipt_digest, lesson_id FROM comments
                WHERE NOT stands_for_respondent AND {is_shown} AND {has_opinion} AND {_IN_CLOSED})
            SELECT receipt_digest FROM seconds UNION SELECT min(receipt_digest) FROM comments
            WHERE stands_for_respondent AND {is_shown}
                AND lesson_id IN (SELECT lesson_id FROM seconds) GROUP BY lesson_id)""",
        "UPDATE lessons SET is_recountable = false WHERE id IN (SELECT respondent FROM comments)",
        # For the same reason, all that one lesson held back counts as one student's.
        """UPDATE comments SET pool = 'WAITING', is_aside = true, speaker = lesson_id
        WHERE NOT released AND reading IS NOT NULL AND coalesce(review, '') != 'REFERRED'
            AND lesson_id IN (SELECT id FROM lessons WHERE state = 'CLOSED' AND NOT imported)""",
        """UPDATE comments SET pool = 'RELEASED' WHERE pool = 'WAITING' AND lesson_id IN (
            SELECT id FROM lessons WHERE course_id IN (
                SELECT course_id FROM comments JOIN lessons ON lessons.id = lesson_id
                WHERE pool = 'WAITING' GROUP BY course_id
                HAVING count(DISTINCT speaker) >= max(min_group)))""",
        f"""UPDATE lessons SET suspicion = 'OVER_CLASS'
        WHERE NOT imported AND CAST({field("snapshot", "opinions")} AS INTEGER) > class_size""",
        "UPDATE courses SET standing = NULL",
    ):
        op.execute(statement)
