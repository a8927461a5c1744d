"""A questionnaire's open answers, packed to wait for the reader. This knows no database."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

from pydantic import TypeAdapter

from kesheng.ratings import Rated
from kesheng.ratings.open_answers import Written
from kesheng.text.empty_answers import is_empty_answer

BATCH = TypeAdapter(dict[str, set[Rated]])  # each text once, with all of whom it was said
AUTHORS = TypeAdapter(dict[str, list[Written]])  # each group's students, with digests for texts
BATCH_CHARACTERS = 10_000  # some seconds of reading
DIGEST_BYTES = 8


class Packed(NamedTuple):
    batches: tuple[bytes, ...] = ()
    digests: bytes = b""  # of every text that the file has given so far


def packed(answers: Iterable[tuple[str, Rated]], earlier_digests: bytes = b"") -> Packed:
    """A text is given once, or a file that is read with other columns would repeat its cases."""
    about = defaultdict(set)
    for text, rated in answers:
        about[text].add(rated)
    earlier = _split(earlier_digests)
    new = {text: digest for text in about if (digest := _digest(text)) not in earlier}
    batches: defaultdict[int, dict[str, set[Rated]]] = defaultdict(dict)
    characters = 0
    for text in sorted(new):  # the order of the rows could name their authors
        batches[characters // BATCH_CHARACTERS][text] = about[text]
        characters += len(text)
    return Packed(
        tuple(zlib.compress(BATCH.dump_json(batch)) for batch in batches.values()),
        b"".join(sorted([*earlier, *new.values()])),
    )


def authors(written: Mapping[str, list[Written]], screened: bytes) -> bytes:
    """Pack which answers are one student's, with none of their words and in no row's order."""
    known = _split(screened)

    def digests(own: Written) -> Written:
        said = ((asked, _digest(text)) for asked, text in own if not is_empty_answer(text))
        return [(asked, digest.hex()) for asked, digest in said if digest in known]

    groups = {name: sorted(filter(None, map(digests, each))) for name, each in written.items()}
    return zlib.compress(AUTHORS.dump_json(groups))


def digest_of(text: str) -> str:
    return _digest(text).hex()


def _digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8"), digest_size=DIGEST_BYTES).digest()


def _split(digests: bytes) -> set[bytes]:
    return {digests[at : at + DIGEST_BYTES] for at in range(0, len(digests), DIGEST_BYTES)}
