"""A questionnaire's open answers, packed to wait for the reader. This knows no database."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from pydantic import TypeAdapter

from kesheng.ratings import Rated

BATCH = TypeAdapter(dict[str, set[Rated]])  # each text once, with all of whom it was said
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
    starts = range(0, len(earlier_digests), DIGEST_BYTES)
    earlier = {earlier_digests[at : at + DIGEST_BYTES] for at in starts}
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


def _digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8"), digest_size=DIGEST_BYTES).digest()
