"""Staff can serve several departments, and courses and lessons can be put right."""

import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    _add_columns()
    _add_rosters()
    _list_departments_of_analyses()
    _add_timetables()
    _add_taught()
    _mark_the_timetables_courses()
    _complete_audit_entries()


def _add_columns() -> None:
    def flag(name: str) -> sa.Column[bool]:
        return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())

    def names(name: str) -> sa.Column[Any]:
        return sa.Column(name, sa.JSON, nullable=False, server_default="[]")

    added: dict[str, list[sa.Column[Any]]] = {
        "users": [
            names("more_departments"),
            names("former_names"),
            sa.Column("school_number", sa.String, nullable=False, server_default=""),
        ],
        "audit": [
            sa.Column("user_id", sa.String),
            flag("is_by_office"),
            sa.Column("subject_in_chinese", sa.String),
        ],
        "analyses": [names("departments")],
        "courses": [
            sa.Column("code", sa.String, nullable=False, server_default=""),
            sa.Column("colleague_id", sa.String),
            *map(flag, ("is_in_timetable", "is_archived", "is_deleted")),
        ],
        "lessons": [
            flag("is_trial"),
            flag("needs_sign_in"),
            sa.Column("request_digest", sa.String),
            sa.Column("import_id", sa.String),
            sa.Column("first_course_id", sa.String),
            sa.Column("reopens_until", sa.DateTime),
        ],
        "comments": [flag("is_sealed")],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    op.create_index("ix_courses_colleague_id", "courses", ["colleague_id"])
    for name in ("request_digest", "import_id"):
        is_set = sa.column(name).is_not(None)
        where_set: dict[str, Any] = {"sqlite_where": is_set, "postgresql_where": is_set}
        op.create_index(f"ix_lessons_{name}", "lessons", [name], **where_set)


def _add_rosters() -> None:
    def create(table: str, key: str, parent: str, *more: sa.Column[Any], last: Any = ()) -> None:
        op.create_table(
            table,
            sa.Column(key, sa.String, nullable=False),
            *more,
            sa.Column("spacer", sa.LargeBinary, nullable=False),
            sa.Column("secret_key", sa.LargeBinary, nullable=False),
            sa.Column("students", sa.JSON, nullable=False),
            *last,
            sa.PrimaryKeyConstraint(key, name=f"pk_{table}"),
            sa.ForeignKeyConstraint([key], [parent], name=f"fk_{table}_{key}", ondelete="CASCADE"),
        )

    flags = (sa.Column(name, sa.Boolean, nullable=False) for name in ("is_official", "is_on"))
    used_at = sa.Column("used_at", sa.DateTime, nullable=False)
    create("rosters", "course_id", "courses.id", *flags, used_at)
    op.create_index("ix_rosters_used_at", "rosters", ["used_at"])
    create("ballot_boxes", "lesson_id", "lessons.id", last=[sa.Column("ballots_taken", sa.JSON)])


def _complete_audit_entries() -> None:
    op.execute(
        "UPDATE audit SET user_id = users.id, is_by_office = (users.role = 'OFFICER') "
        "FROM users WHERE users.username = audit.actor"
    )
    op.create_index("ix_audit_user_id", "audit", ["user_id"])
    chinese = {
        ": administrator": "：管理员",
        ": officer": "：督导",
        ": counsellor": "：辅导员",
        ": teacher": "：教师",
        ": disabled": "：已停用",
        ", handles cases": "，个案处理人",
    }
    saved = sa.text("SELECT id, subject FROM audit WHERE action = 'saved a user'")
    translate = sa.text("UPDATE audit SET subject_in_chinese = :words WHERE id = :id")
    for entry_id, subject in op.get_bind().execute(saved).all():
        words = re.sub("|".join(chinese), lambda found: chinese[found[0]], subject)
        op.get_bind().execute(translate, {"id": entry_id, "words": words})


def _list_departments_of_analyses() -> None:
    as_list = "json_build_array" if op.get_bind().dialect.name == "postgresql" else "json_array"
    op.execute(f"UPDATE analyses SET departments = {as_list}(department) WHERE department != ''")
    op.execute("ALTER TABLE analyses DROP COLUMN department")


def _add_taught() -> None:
    user = sa.ForeignKey("users.id", name="fk_taught_user_id", ondelete="CASCADE")
    op.create_table(
        "taught",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("user_id", sa.String, user, nullable=False),
        *(sa.Column(name, sa.String, nullable=False) for name in ("term", "title")),
        sa.PrimaryKeyConstraint("id", name="pk_taught"),
    )
    op.create_index("ix_taught_user_id", "taught", ["user_id"])


def _add_timetables() -> None:
    op.add_column("courses", sa.Column("kind", sa.String, nullable=False, server_default=""))
    task = sa.ForeignKey("tasks.id", name="fk_timetable_previews_task_id", ondelete="CASCADE")
    op.create_table(
        "timetable_previews",
        sa.Column("task_id", sa.String, task, nullable=False),
        *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("spacer", "plan")),
        sa.PrimaryKeyConstraint("task_id", name="pk_timetable_previews"),
    )
    op.create_table(
        "timetable_imports",
        *(sa.Column(name, sa.String, nullable=False) for name in ("id", "file_name", "importer")),
        sa.Column("departments", sa.JSON, nullable=False),
        sa.Column("imported_at", sa.DateTime, nullable=False),
        sa.Column("undone_at", sa.DateTime),
        sa.Column("counts", sa.JSON, nullable=False),
        sa.Column("plan", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_timetable_imports"),
    )


def _mark_the_timetables_courses() -> None:
    """Only a timetable gave sections, and the audit log has each course that a teacher added."""
    op.execute("UPDATE courses SET is_in_timetable = true WHERE section != ''")
    rows = op.get_bind().exec_driver_sql
    if not rows("SELECT 1 FROM audit WHERE action = 'imported courses' LIMIT 1").first():
        return
    saved = rows("SELECT actor, subject FROM audit WHERE action = 'saved a course'")
    own = {(actor, subject.rpartition(": ")[0]) for actor, subject in saved}
    taught = rows(
        "SELECT c.id, u.username, c.name FROM courses c JOIN users u ON u.id = teacher_id"
    )
    if ids := [{"id": each} for each, teacher, name in taught if (teacher, name) not in own]:
        marking = sa.text("UPDATE courses SET is_in_timetable = true WHERE id = :id")
        op.get_bind().execute(marking, ids)
