"""Reads a text such as 1-16周(单) 星期三 第3-4节 A101;周五第1,2节{第1-8周}, in any order."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from kesheng.accounts.names import MAX_NAME_CHARACTERS
from kesheng.courses.meeting_terms import Kind, Term, plain, terms_in
from kesheng.courses.meetings import MAX_WEEK, Meeting
from kesheng.courses.timetable_cells import rooms_in
from kesheng.errors import BadInput

MAX_CHARACTERS = 5000
REMEMBERED_TEXTS = 20_000  # a large university's courses

Draft = dict[Kind, Any]  # what has been said of one meeting, in the order in which it was said

_DAYS, _TIMES = (Kind.WEEKDAYS, Kind.DATES), (Kind.PERIODS, Kind.HOURS)


def meetings_in(text: str) -> list[Meeting]:
    return [each for draft in drafts_in(text) for each in meetings_of(draft, text)]


@lru_cache(REMEMBERED_TEXTS)
def stored_meetings(text: str) -> Sequence[Meeting]:
    """Read what `meetings.written` wrote."""
    return [each for draft in _drafts(text) for each in meetings_of(draft, text)]


def drafts_in(text: str) -> list[Draft]:
    if len(text) > MAX_CHARACTERS:
        raise BadInput("The times may have at most {limit:,} characters.", limit=MAX_CHARACTERS)
    return _drafts(text)


def is_field_work(draft: Draft) -> bool:
    """It has weeks and perhaps a place, but no hour at which to ask."""
    return _has(draft, (Kind.WEEKS, Kind.PARITY)) and not _has(draft, (*_DAYS, *_TIMES))


def meetings_of(draft: Draft, source: str) -> list[Meeting]:
    typed = plain(source)[:MAX_NAME_CHARACTERS]
    if not _has(draft, _DAYS):
        raise BadInput("{typed} names no day. Write one as 周三 or 2026-09-07.", typed=typed)
    if not _has(draft, _TIMES):
        raise BadInput("{typed} names no time. Write one as 第3-4节 or 10:00-11:40.", typed=typed)
    spans, weekdays = draft.get(Kind.HOURS) or draft[Kind.PERIODS], draft.get(Kind.WEEKDAYS)
    room = rooms_in(draft.get(Kind.ROOM) or " ".join(draft.get(Kind.WORD, ()))).strip(" 、")
    # Beside weeks, a range of dates only says the same again.
    dates = draft.get(Kind.DATES)
    if dates and not (weekdays and draft.get(Kind.WEEKS) and len(dates) > 1):
        if not (days := frozenset(it for it in dates if not weekdays or it.weekday() in weekdays)):
            raise BadInput("In {typed}, the date is not on that weekday.", typed=typed)
        return [Meeting(span, dates=days, room=room) for span in spans]
    weeks = draft.get(Kind.WEEKS, frozenset())
    if (parity := draft.get(Kind.PARITY)) is not None:
        weeks = frozenset(it for it in weeks or range(1, MAX_WEEK + 1) if it % 2 == parity)
        if not weeks:
            raise BadInput("{typed} leaves no week.", typed=typed)
    return [Meeting(span, day, weeks, room=room) for day in weekdays or () for span in spans]


def _drafts(text: str) -> list[Draft]:
    """A meeting ends where something is said a second time, or where a whole one follows."""
    groups: list[list[Draft]] = [[{}]]
    for link, phrase in _phrases(text):
        if _is_whole(groups[-1][-1]) and _is_whole({term.kind for term in phrase}):
            if link is Kind.STOP:
                groups.append([])
            groups[-1].append({})
        elif link is Kind.COMMA and Kind.WORD in groups[-1][-1]:
            _add(groups[-1], Term(Kind.WORD, "、"))  # a second room may follow
        for term in phrase:
            _add(groups[-1], term)
    for group in groups:
        _share(group, Kind.WEEKS)
        _share(group, Kind.WORD)
    return [draft for group in groups for draft in group if draft]


def _phrases(text: str) -> Iterator[tuple[Kind, list[Term]]]:
    """Yield each, with the mark that came before it."""
    link, phrase = Kind.STOP, []
    for term in terms_in(plain(text)):
        if term.kind not in (Kind.COMMA, Kind.STOP):
            phrase.append(term)
        elif phrase:
            yield link, phrase
            link, phrase = term.kind, []
        elif term.kind is Kind.STOP:
            link = term.kind
    yield link, phrase


def _add(group: list[Draft], term: Term) -> None:
    last = group[-1]
    if term.kind is Kind.WORD:
        last[term.kind] = (*last.get(term.kind, ()), term.value)
    elif term.kind in last:
        # 周一 第1-2节 第5-6节 names the day once.
        before = list(last)[: list(last).index(term.kind)]
        kept = {kind: last[kind] for kind in before if kind in (*_DAYS, *_TIMES)}
        group.append(kept | {term.kind: term.value})
    else:
        last[term.kind] = term.value


def _share(group: Sequence[Draft], kind: Kind) -> None:
    """What opens 1-16周 周一第1节,周三第2节 holds for both, and so would what closed it."""
    said = next((draft[kind] for draft in group if kind in draft), None)
    for draft in group if said is not None else ():
        said = draft.setdefault(kind, said)


def _has(kinds: Collection[Kind], wanted: Collection[Kind]) -> bool:
    return any(kind in kinds for kind in wanted)


def _is_whole(kinds: Collection[Kind]) -> bool:
    return _has(kinds, _DAYS) and _has(kinds, _TIMES)
