"""A questionnaire's open answers, packed to wait for the reader. This knows no database."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic import TypeAdapter

from kesheng.ratings import Rated

BATCH = TypeAdapter(dict[str, set[Rated]])  # each text once, with all of whom it was said
BATCH_CHARACTERS = 10_000  # some seconds of reading


def packed(answers: Iterable[tuple[str, Rated]]) -> Iterator[bytes]:
    about = defaultdict(set)
    for text, rated in answers:
        about[text].add(rated)
    batches: defaultdict[int, dict[str, set[Rated]]] = defaultdict(dict)
    characters = 0
    for text in sorted(about):  # the order of the rows could name their authors
        batches[characters // BATCH_CHARACTERS][text] = about[text]
        characters += len(text)
    return (zlib.compress(BATCH.dump_json(batch)) for batch in batches.values())
