from benchmarks.question_finding import Score, heldout, score
from kesheng.lectures.asking import Asked, bundled_weights
from models.questions.train import marked_files, trained, unmarked

LINES = [line for lines in marked_files() for line in lines]


def test_the_bundled_weights_are_those_that_training_gives():
    for bundled, fresh in zip(bundled_weights(), trained(LINES), strict=True):
        # Another machine may round a weight otherwise, or keep another of the weakest features.
        gaps = [abs(bundled.get(name, 0) - fresh.get(name, 0)) for name in {*bundled, *fresh}]
        assert sum(gap > 0.015 for gap in gaps) < 0.01 * len(bundled)


def test_no_training_passage_is_held_out_or_repeated():
    texts = {unmarked(line).text for line in LINES}
    assert len(texts) == len(LINES)
    assert len(texts & {passage.text for passage in heldout()}) == 0


def test_a_labelled_question_is_matched_only_once():
    passage = unmarked("好，{为什么，怎么办}，[是几]")
    assert passage == ("好，为什么，怎么办，是几", [(2, 9, "open"), (10, 12, "closed")])
    found = [Asked(0, 1, "open"), Asked(2, 5, "closed"), Asked(6, 9, "open")]
    assert score([(passage, found)]) == Score(1, 2, precision=0.333, recall=0.5, right_kind=0)
