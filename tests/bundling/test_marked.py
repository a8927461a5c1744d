from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.bundling.marked import MEANINGS, parse, read_marked
from kesheng.errors import BadInput
from kesheng.opinion.adapter import bundled_adapter
from kesheng.opinion.labelled import fingerprint
from kesheng.opinion.topics import KINDS, TOPICS

TALK = Path(__file__).parents[2] / "models/talk"
WORDS = st.text(st.characters(exclude_characters="{}"), min_size=1)


@given(st.lists(st.tuples(st.sampled_from(sorted(MEANINGS)), WORDS), min_size=1))
def test_a_line_parses_back_into_its_remarks(remarks):
    text, marks, _ = parse("".join(f"{{{written}}}{words}" for written, words in remarks))
    assert text == "".join(words for _, words in remarks)
    assert [((*m.kinds, *m.topics), text[m.start : m.end]) for m in marks] == [
        (MEANINGS[written], words) for written, words in remarks
    ]


@pytest.mark.parametrize("line", ["好", "嗯{+general}好", "{+general}", "{+nice}好", "{?pace}快吗"])
def test_a_wrong_line_is_refused(line):
    with pytest.raises(BadInput):
        parse(line)


def test_no_held_out_talk_is_in_the_training_talk():
    def wordings(paths):
        return {fingerprint(each.text) for path in paths for each in read_marked(path)}

    trained = wordings(set(TALK.glob("*.txt")) - {TALK / "development.txt"})
    held_out = wordings(TALK.glob("heldout/*.txt"))
    assert len(trained) > len(held_out) > 1000
    assert not trained & held_out


def test_the_adapter_was_trained_on_these_kinds_and_topics():
    names = bundled_adapter().names
    assert (tuple(names["kinds"]), tuple(names["topics"])) == (KINDS, TOPICS)
