"""Who gave each row. It serves only to count a student once, and reaches no result."""

import re

import numpy as np

from kesheng.estimators.arrays import Indexes, factorized
from kesheng.ratings.columns import Column, plain
from kesheng.ratings.headings import names_a_class, names_a_person, names_a_respondent
from kesheng.ratings.labels import Labels, cross
from kesheng.tables.cells import is_placeholder
from kesheng.tables.roles import Kind

# Many students share what a platform has masked, or Excel has rounded.
_NOBODY = re.compile(r".*\*.*|匿名.{0,2}|anonymous|无|未知|0|-[23]|\d(?:\.\d+)?e\+\d+")


def respondent_among(columns: list[Column]) -> Column | None:
    """Find a column of students' ids or, failing that, of their names."""
    filled = [each for each in columns if each.role.kind is not Kind.EMPTY and each.form != "words"]
    ids = [each for each in filled if names_a_respondent(each.heading)]
    # A student's own number sooner than a response's, which a second try does not share.
    ids.sort(key=lambda each: not each.could_identify_a_student)
    names = [each for each in filled if names_a_person(each.heading)]
    # One name in every row is that of whoever typed the forms in.
    names = [each for each in names if len(each.cells) > 1 or each.role.kind is Kind.ADDRESS]
    return next(iter(ids + names), None)


def students_in(column: Column) -> Indexes:
    """Return a number for each row's student, or -1 where the row does not say."""
    names = [plain(cell) for cell in column.cells]
    codes = factorized([name.lstrip("0") for name in names])[1]
    is_nobody = [is_placeholder(name) or bool(_NOBODY.fullmatch(name)) for name in names]
    # Many schools number each class from 1.
    classes = [each for each in column.siblings if names_a_class(each.heading)]
    labels = [Labels(each.cells, each.codes) for each in classes]
    students = cross([Labels(names, codes[column.codes]), *labels], len(column.codes))[1]
    return np.where(np.array(is_nobody)[column.codes], -1, students)


def as_labels(students: Indexes) -> Labels:
    """Take each row that names nobody for a student of its own."""
    count = len(students)
    return Labels([""] * 2 * count, np.where(students < 0, count + np.arange(count), students))
