import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.opinion.comment import SENTIMENTS, AspectOpinion, Comment
from kesheng.opinion.grade import grade_of, summarize


def comment(sentiment, teaching=None, aspect="pace"):
    opinion = AspectOpinion(aspect=aspect, sentiment=sentiment, polarity=0)
    return Comment(
        text="秘密",
        sentiment=sentiment,
        polarity=0,
        confidence=1,
        aspects=() if sentiment == "neutral" else (opinion,),
        evidence=(),
        teaching=teaching or sentiment,
    )


PRAISE, COMPLAINT, MIXED, QUESTION = map(comment, SENTIMENTS)
COLD_ROOM = comment("negative", teaching="neutral", aspect="room")
comments = st.sampled_from([PRAISE, COMPLAINT, MIXED, QUESTION, COLD_ROOM])
classes = st.lists(st.lists(comments, max_size=4), max_size=30)


@pytest.mark.parametrize("size", [1, 3, 200])
@pytest.mark.parametrize(
    ("votes", "score", "grade"),
    [
        ([[PRAISE]], 100, "优秀"),
        ([[COMPLAINT]], 0, "不及格"),
        ([[PRAISE], [COMPLAINT]], 65, "及格"),
        ([[MIXED]], 65, "及格"),
        ([[PRAISE]] * 3 + [[COMPLAINT]], 82.5, "良好"),
    ],
)
def test_the_scale_has_its_anchors_in_a_class_of_any_size(votes, score, grade, size):
    summary = summarize(votes * size)
    assert (summary.score, summary.grade) == (score, grade)


@pytest.mark.parametrize(
    ("score", "grade"), [(90, "优秀"), (89.9, "良好"), (70, "中等"), (60, "及格"), (59.9, "不及格")]
)
def test_grades_start_at_their_scores(score, grade):
    assert grade_of(score) == grade


@pytest.mark.parametrize("votes", [[], [[]], [[QUESTION]], [[COLD_ROOM]]])
def test_no_opinion_of_the_teaching_gives_no_score(votes):
    summary = summarize(votes)
    assert summary.score is summary.interval is summary.grade is None
    assert tuple(summary.model_dump()["sentiment"]) == SENTIMENTS


def test_one_respondent_counts_once():
    summary = summarize([[COMPLAINT] * 9, [PRAISE], [PRAISE, COMPLAINT]])
    assert (summary.count, summary.sentiment.negative, summary.score) == (12, 10, 65)
    assert summary.model_dump()["aspects"] == (
        {"aspect": "pace", "positive": 1, "negative": 1, "mixed": 1},
    )
    assert "秘密" not in summary.model_dump_json()


@given(classes, st.randoms())
def test_order_does_not_matter(votes, shuffler):
    shuffled = [shuffler.sample(vote, len(vote)) for vote in shuffler.sample(votes, len(votes))]
    assert summarize(shuffled) == summarize(votes)


@given(classes, st.lists(comments, max_size=3))
def test_turning_a_complaint_into_praise_never_lowers_the_score(votes, own):
    scores = [summarize([*votes, [*own, each]]).score for each in (COMPLAINT, MIXED, PRAISE)]
    assert scores == sorted(scores)


@given(classes, st.sampled_from([QUESTION, COLD_ROOM]))
def test_questions_and_the_room_move_nothing(votes, extra):
    before, after = summarize(votes), summarize([[extra], *([*vote, extra] for vote in votes)])
    assert (after.score, after.interval) == (before.score, before.interval)


@given(classes)
def test_the_interval_holds_the_score_and_narrows(votes):
    few, many = (summarize([[MIXED], *votes] * copies) for copies in (1, 4))
    assert 0 <= few.interval[0] <= many.interval[0] <= few.score
    assert few.score <= many.interval[1] <= few.interval[1] <= 100
    assert many.interval != few.interval
    assert few.grade == grade_of(few.score)


@pytest.mark.parametrize("size", [10, 40])
@pytest.mark.parametrize("population", [[PRAISE, COMPLAINT], [PRAISE] * 7 + [MIXED, COMPLAINT]])
def test_the_interval_covers_the_true_score(population, size):
    truth = summarize([each] for each in population).score
    sample = random.Random(0).choices
    intervals = [summarize([c] for c in sample(population, k=size)).interval for _ in range(300)]
    assert sum(low <= truth <= high for low, high in intervals) / 300 >= 0.92
