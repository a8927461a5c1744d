"""Whom an answer in a file is about. In doubt it is all who fit, so none reads it."""

from collections.abc import Iterable, Sequence

from kesheng.cases.history import Subject
from kesheng.courses.directory import Directory, is_called
from kesheng.ratings.labels import staff_number
from kesheng.ratings.results import Rated
from kesheng.store.schema import UserRow
from kesheng.tables.table import fold


def subject_of(
    rated: Rated, directory: Directory, source: str, usual_term: str, departments: Sequence[str]
) -> Subject:
    """`departments` are those of the officer who brought the file."""
    users, courses, _ = directory
    term = rated.term or usual_term
    teachers, written = _teachers(rated, users), rated.teacher or rated.staff_number
    # 王芳芳 is kept from 王芳, but is not taken for her.
    is_sure = all(not rated.teacher or _is_exactly(each, rated.teacher) for each in teachers)
    alike = [each for each in courses if is_called(each, rated.course)]
    fitting = [each for each in alike if each.teacher in teachers or not written]
    fitting = [each for each in fitting if each.term == term] or fitting
    if is_sure and len(teachers) <= 1 and len(fitting) == 1 and fitting[0].term == term:
        return Subject.of(fitting[0], source)

    classes = {(each.term, each.title) for each in fitting}  # which several teachers may share
    teachers += [it.teacher for it in alike if it.teacher and (it.term, it.title) in classes]
    names = sorted({each.name for each in teachers if each.name not in written})
    return Subject(
        source,
        _only(each.department for each in fitting)
        or rated.department
        or _only(each.department for each in teachers)
        or _only(departments)
        or "",
        term,
        rated.course,
        "、".join(filter(None, [written, *names])),
        teacher_id=_only(each.id for each in teachers) if is_sure else None,
    )


def _teachers(rated: Rated, users: Sequence[UserRow]) -> list[UserRow]:
    """A cell may say 王芳老师 or 王芳、李明. Only a staff number tells namesakes apart."""
    written, number = fold(rated.teacher), staff_number(rated.staff_number)
    numbered = [each for each in users if number and staff_number(each.username) == number]
    named = [each for each in users if fold(each.name) in written]
    exact = [each for each in users if written and _is_exactly(each, written)]
    return [each for each in exact if each in numbered] or list({*numbered, *(exact or named)})


def _is_exactly(user: UserRow, cell: str) -> bool:
    return fold(user.name) == fold(cell) or staff_number(user.username) == staff_number(cell)


def _only(values: Iterable[str]) -> str | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
