from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.courses.terms import Calendar, parse_term
from kesheng.errors import BadInput

term_at = Calendar().term_at


@pytest.mark.parametrize(
    ("typed", "term"),
    [
        ("2026-2027学年第一学期", "2026-2027-1"),
        ("２０２６—２０２７ 学年 下学期", "2026-2027-2"),
        ("2026-27(2)", "2026-2027-2"),
        ("2026年秋季学期", "2026-2027-1"),
        ("2027春", "2026-2027-2"),
        ("2026-2027学年春季", "2026-2027-2"),
    ],
)
def test_a_term_is_read_as_registrars_write_it(typed, term):
    assert parse_term(typed) == term


@pytest.mark.parametrize(
    "typed", ["2026", "2026-2027", "2026-1", "2026-09-01", "2026-2029-1", "秋"]
)
def test_an_unclear_term_is_refused(typed):
    with pytest.raises(BadInput, match=typed):
        parse_term(typed)


@pytest.mark.parametrize(
    ("year", "month", "term"),
    [(2026, 9, "2026-2027-1"), (2027, 1, "2026-2027-1"), (2027, 3, "2026-2027-2")],
)
def test_january_ends_the_autumn_term(year, month, term):
    assert term_at(datetime(year, month, 15, tzinfo=UTC)) == term


@given(st.datetimes(datetime(2001, 1, 1), datetime(2098, 1, 1), timezones=st.just(UTC)))  # noqa: DTZ001
def test_our_own_names_read_back(moment):
    assert parse_term(term_at(moment)) == term_at(moment)


def test_a_holiday_belongs_to_the_term_before_it():
    days = {"2026-2027-2": "2027-02-22", "2026-2027-3": "2027-07-05", "2027-2028-1": "2027-09-06"}
    moments = (datetime(2027, month, 10, tzinfo=UTC) for month in (2, 6, 8, 9))

    assert list(map(Calendar(first_days=days).term_at, moments)) == ["2026-2027-1", *days]
