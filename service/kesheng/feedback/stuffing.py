"""Notices that one person may have voted many times, without knowing who sent what.

It looks only when a group is released, so that its verdict cannot be timed against one student.
"""

import zlib
from collections.abc import Iterable

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.errors import Message
from kesheng.store.schema import RESPONDENT, CommentRow, LessonRow, LessonState, Suspicion

LONG_TEXT_LETTERS = 15  # shorter phrases, such as 讲得很好，收获很大, come up by chance
SAME_TEXT_RESPONDENTS = 5
FINGERPRINTS = 2**20  # too few for one to confirm a guess at an erased text
BARE_RESPONDENTS, BARE_SHARE = 5, 0.2
USUAL_AFTER_LESSONS = 3
SURGE_RESPONDENTS, SURGE_RATIO = 15, 1.75

REASONS = {
    Suspicion.OVER_CLASS: Message.of("There are more votes than the class has students."),
    Suspicion.OVER_USUAL: Message.of("There are far more votes than in any earlier lesson."),
    Suspicion.SAME_TEXT: Message.of("Several respondents sent the same long text."),
    Suspicion.NO_PAGE: Message.of("Many posts came without opening the students' page."),
}


def fingerprint(lesson: LessonRow, text: str) -> int | None:
    """Digits and punctuation are left out, since a script varies those first."""
    letters = "".join(filter(str.isalpha, text.casefold()))
    # Three or four Latin letters say as much as one Chinese character.
    is_long = sum(0.3 if each.isascii() else 1 for each in letters) >= LONG_TEXT_LETTERS
    return zlib.crc32((lesson.id + letters).encode()) % FINGERPRINTS if is_long else None


def usual_voters(earlier: Iterable[LessonRow]) -> int | None:
    """Return the most that a course's lessons have had, once there are enough to tell."""
    voters = [
        lesson.snapshot["opinions"]
        for lesson in earlier
        if lesson.snapshot and lesson.state is LessonState.CLOSED and lesson.counts_for_course
    ]
    return max(voters) if len(voters) >= USUAL_AFTER_LESSONS else None


def notice(session: Session, lesson: LessonRow, just_released: Iterable[CommentRow]) -> bool:
    """Return whether the lesson has now become suspect. It stays so until the office rules.

    Too many votes for the class is the weakest sign, which a corrected class size takes away.
    """
    before = lesson.suspicion
    if before not in (None, Suspicion.OVER_CLASS) or not lesson.snapshot:
        return False
    voters, usual = lesson.snapshot["opinions"], lesson.usual_voters
    is_open_to_all = not (lesson.ticket_count or lesson.needs_sign_in)  # which give one vote each
    is_surge = usual and voters >= max(usual + SURGE_RESPONDENTS, usual * SURGE_RATIO)
    if _has_copies(session, just_released):
        lesson.suspicion = Suspicion.SAME_TEXT
    elif is_open_to_all and _has_intruders(lesson):
        lesson.suspicion = Suspicion.NO_PAGE
    elif is_open_to_all and is_surge:
        lesson.suspicion = Suspicion.OVER_USUAL
    elif lesson.class_size and voters > lesson.class_size:
        lesson.suspicion = Suspicion.OVER_CLASS
    return before is None and lesson.suspicion is not None


def _has_copies(session: Session, comments: Iterable[CommentRow]) -> bool:
    if not (fingerprints := {comment.fingerprint for comment in comments} - {None}):
        return False
    copied = (
        select(CommentRow.fingerprint)
        .where(CommentRow.fingerprint.in_(fingerprints))
        .group_by(CommentRow.fingerprint)
        .having(func.count(RESPONDENT.distinct()) >= SAME_TEXT_RESPONDENTS)
    )
    return session.scalar(copied.limit(1)) is not None


def _has_intruders(lesson: LessonRow) -> bool:
    """Where the class does not use the page, plain posts are how a school's own program works."""
    bare, by_page = lesson.bare_respondents, lesson.page_respondents
    is_many = bare >= max(BARE_RESPONDENTS, BARE_SHARE * (bare + by_page))
    return is_many and by_page >= lesson.min_group
