"""What a passage says: the words that were heard or typed, with the later replacements made."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.lectures.retiming import retimed
from kesheng.speech.timing import TimedSegment
from kesheng.store.speech_schema import LectureRow, PassageRow, ReplacementRow
from kesheng.text.normalize import normalize
from kesheng.text.segmenters import segment as cut_into_words

MAX_PASSAGE_CHARACTERS = 1000

# Neither "in" in "sin" nor "5" in "5.2" is a word.
_NOT_INSIDE = r"(?!(?<=[A-Za-z])[A-Za-z]|(?<=\d)\.?\d|(?<=\d\.)\d)"


def replaced(text: str, wrong: str, right: str) -> tuple[str, int]:
    """Return the text, and how many places changed. 傅里 is not wrong inside 傅里叶."""
    if wrong not in text:
        return text, 0
    already = [found.span() for found in re.finditer(re.escape(right), text)]
    pieces, position = [], 0
    for found in re.finditer(_NOT_INSIDE + re.escape(wrong) + _NOT_INSIDE, text):
        if not any(start <= found.start() and found.end() <= end for start, end in already):
            pieces.append(text[position : found.start()])
            position = found.end()
    return right.join([*pieces, text[position:]]), len(pieces)


def corrections_in(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Yield each wrong and right wording of an edit, widened to whole words."""
    edges, position = set(range(len(after) + 1)), 0
    for word in cut_into_words(after):
        position = normalize(after).index(word, position) + len(word)
        edges -= set(range(position - len(word) + 1, position))
    # `last` is the latest place where both texts can be cut.
    last, is_changed = (0, 0), False
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            is_changed = True
            continue
        for cut in zip(range(start, end + 1), range(new_start, new_end + 1), strict=True):
            if cut[1] in edges:
                if is_changed:
                    yield before[last[0] : cut[0]], after[last[1] : cut[1]]
                last, is_changed = cut, False
    if is_changed:
        yield before[last[0] :], after[last[1] :]


def replacements_of(session: Session, lecture_id: str) -> Sequence[ReplacementRow]:
    query = select(ReplacementRow).filter_by(lecture_id=lecture_id)
    return session.scalars(query.order_by(ReplacementRow.revision)).all()


def worded(passage: PassageRow, replacements: Sequence[ReplacementRow]) -> str | None:
    """Return the passage's text, and add the places that each replacement changes to its count.

    What someone typed stands against the replacements that were there when they typed it.
    """
    text = passage.heard if passage.typed_text is None else passage.typed_text
    for each in replacements:
        if text and each.revision > passage.typed_revision:
            changed, count = replaced(text, each.wrong, each.right)
            if len(changed) <= MAX_PASSAGE_CHARACTERS:
                text, each.places = changed, each.places + count
    return text


def reword(lecture: LectureRow, passage: PassageRow, text: str | None) -> None:
    """Store the text where every reader looks for it, and keep what was heard beside it."""
    if text == passage.text:
        return
    if passage.heard_spans is None:
        passage.heard_text, passage.heard_spans = passage.text, passage.spans
    lecture.gap_count += (text is None) - (passage.text is None)
    passage.text, passage.revision = text, lecture.revision
    if text == passage.heard_text:
        passage.spans, passage.heard_text, passage.heard_spans = passage.heard_spans, None, None
        return
    spans = tuple((start_s, end_s) for start_s, end_s in passage.heard_spans)
    heard = TimedSegment(passage.start_s, passage.end_s, passage.heard_text or "", spans)
    passage.spans = retimed(heard, text or "")
