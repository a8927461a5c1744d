"""Teachers ask and reply, the office collects questionnaires, and lessons run by the timetable."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    _add_questions()
    _add_surveys()
    _add_replies()
    _add_schedule()
    _add_recorders()
    _add_closing_notices()


def _add_recorders() -> None:
    """A recorder's token follows no room until it names one, and nobody has chosen a room."""
    op.add_column("lessons", sa.Column("room_chosen_at", sa.DateTime))
    op.create_table(
        "recorders",
        sa.Column("token_id", sa.String, nullable=False),
        sa.Column("room_key", sa.String, nullable=False),
        sa.Column("room", sa.String, nullable=False),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        sa.Column("join_code", sa.String),
        sa.Column("has_microphone", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("token_id", "room_key", name="pk_recorders"),
        sa.ForeignKeyConstraint(
            ["token_id"], ["tokens.id"], name="fk_recorders_token_id", ondelete="CASCADE"
        ),
    )


def _add_closing_notices() -> None:
    """They are off for everyone, and no lesson that has closed is owed one."""
    op.create_table(
        "teacher_addresses",
        sa.Column("user_id", sa.String, nullable=False),
        sa.Column("address", sa.JSON, nullable=False),
        sa.Column("last_tried_at", sa.DateTime),
        sa.Column("failure", sa.String),
        sa.PrimaryKeyConstraint("user_id", name="pk_teacher_addresses"),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="fk_teacher_addresses_user_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "closing_notices",
        sa.Column("lesson_id", sa.String, nullable=False),
        sa.Column("due_at", sa.DateTime),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("lesson_id", name="pk_closing_notices"),
        sa.ForeignKeyConstraint(["lesson_id"], ["lessons.id"], name="fk_closing_notices_lesson_id"),
    )
    is_owed = sa.text("due_at IS NOT NULL")
    op.create_index(
        "ix_closing_notices_due_at",
        "closing_notices",
        ["due_at"],
        sqlite_where=is_owed,
        postgresql_where=is_owed,
    )


def _add_surveys() -> None:
    """Every analysis so far is of a file."""
    op.create_table(
        "surveys",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("owner_id", sa.String, nullable=False),
        sa.Column("departments", sa.JSON, nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("form", sa.JSON, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("opens_at", sa.DateTime, nullable=False),
        sa.Column("closes_at", sa.DateTime, nullable=False),
        sa.Column("min_group", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_surveys"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], name="fk_surveys_owner_id"),
    )
    op.create_table(
        "polls",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("survey_id", sa.String, nullable=False),
        sa.Column("course_id", sa.String, nullable=False),
        sa.Column("ticket_count", sa.Integer, nullable=False),
        sa.Column("needs_sign_in", sa.Boolean, nullable=False),
        sa.Column("received", sa.Integer, nullable=False),
        sa.Column("withdrawn", sa.Integer, nullable=False),
        sa.Column("about", sa.JSON),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("secret_key", sa.LargeBinary, nullable=False),
        sa.Column("ballots_taken", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_polls"),
        sa.ForeignKeyConstraint(
            ["survey_id"], ["surveys.id"], name="fk_polls_survey_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_polls_course_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "responses",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("poll_id", sa.String, nullable=False),
        sa.Column("respondent", sa.String, nullable=False),
        sa.Column("case_id", sa.String),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("answers", sa.JSON, nullable=False),
        sa.Column("concerns", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_responses"),
        sa.ForeignKeyConstraint(
            ["poll_id"], ["polls.id"], name="fk_responses_poll_id", ondelete="CASCADE"
        ),
        sqlite_with_rowid=False,
    )
    for table, column in ("surveys", "state"), ("polls", "survey_id"), ("polls", "course_id"):
        op.create_index(f"ix_{table}_{column}", table, [column])
    op.create_index("ix_responses_poll_id", "responses", ["poll_id", "respondent"], unique=True)
    op.add_column("analyses", sa.Column("survey_id", sa.String))


def _add_questions() -> None:
    """No comment so far answers a question."""
    op.create_table(
        "questions",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("lesson_id", sa.String, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("choices", sa.JSON, nullable=False),
        sa.Column("repeats", sa.Boolean, nullable=False),
        sa.Column("is_removed", sa.Boolean, nullable=False),
        sa.Column("received", sa.Integer, nullable=False),
        sa.Column("tally", sa.JSON),
        sa.Column("snapshot", sa.JSON),
        sa.Column("shows_answers", sa.Boolean, nullable=False),
        sa.Column("was_shown", sa.Boolean, nullable=False),
        sa.Column("groups", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_questions"),
        sa.ForeignKeyConstraint(["lesson_id"], ["lessons.id"], name="fk_questions_lesson_id"),
    )
    op.create_index("ix_questions_lesson_id", "questions", ["lesson_id"])
    received = sa.Column("answers_received", sa.Integer, nullable=False, server_default="0")
    op.add_column("lessons", received)
    op.add_column("comments", sa.Column("question_id", sa.String))
    op.add_column("comments", sa.Column("choice", sa.Integer))
    is_answer = sa.text("question_id IS NOT NULL")
    op.create_index(
        "ix_comments_question_id",
        "comments",
        ["question_id", "released"],
        sqlite_where=is_answer,
        postgresql_where=is_answer,
    )


def _add_replies() -> None:
    """Tallies are made again, with the improvements noticed. Old snapshots count none."""
    op.create_table(
        "replies",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("course_id", sa.String, nullable=False),
        sa.Column("lesson_id", sa.String),
        *(sa.Column(it, sa.String, nullable=False) for it in ("heard", "text", "change", "point")),
        sa.Column("asks", sa.Boolean, nullable=False),
        sa.Column("question_id", sa.String),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_replies"),
        *(
            sa.ForeignKeyConstraint(
                [f"{it}_id"], [f"{it}s.id"], name=f"fk_replies_{it}_id", ondelete=on_delete
            )
            for it, on_delete in (("course", "CASCADE"), ("lesson", "CASCADE"), ("question", None))
        ),
    )
    for name in ("course_id", "lesson_id"):
        op.create_index(f"ix_replies_{name}", "replies", [name])
    op.execute("UPDATE lessons SET tally = NULL")


def _add_schedule() -> None:
    """No course so far has times or a lasting code, and each lesson was opened by hand."""
    op.add_column("lessons", sa.Column("room", sa.String, nullable=False, server_default=""))
    op.add_column(
        "lessons", sa.Column("is_scheduled", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("courses", sa.Column("times", sa.String, nullable=False, server_default=""))
    op.create_table(
        "lasting_codes",
        sa.Column("code", sa.String, nullable=False),
        sa.Column("course_id", sa.String, nullable=False),
        sa.Column("scan_key", sa.String, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("code", "course_id", name="pk_lasting_codes"),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_lasting_codes_course_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_lasting_codes_course_id", "lasting_codes", ["course_id"])
    op.create_table(
        "schedules",
        sa.Column("course_id", sa.String, nullable=False),
        sa.Column("is_on", sa.Boolean),
        sa.Column("own_times", sa.String, nullable=False),
        sa.Column("corrected_times", sa.String),
        sa.Column("skipped_days", sa.JSON, nullable=False),
        sa.Column("settled_opening", sa.DateTime),
        sa.PrimaryKeyConstraint("course_id", name="pk_schedules"),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_schedules_course_id", ondelete="CASCADE"
        ),
    )
