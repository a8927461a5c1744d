from collections import Counter

import pytest

from kesheng.opinion.aspects import bundled_aspects
from kesheng.opinion.grade import Summary
from kesheng.ratings import GroupResult
from kesheng.teaching.comparison import aspect_of, compare


def lesson(approval, opinions, **aspects):
    return Summary.of(
        approval=approval,
        opinions=opinions,
        response_rate=None,
        sentiments=Counter(positive=opinions),
        aspects=aspects,
        model_versions={"1"},
    )


def verdicts(score, *lessons, **item_scores):
    interval = score - 2, score + 2
    rated = GroupResult(name="", count=200, score=score, interval=interval, item_scores=item_scores)
    return {line.aspect: line.verdict for line in compare(rated, lessons, bundled_aspects())}


@pytest.mark.parametrize(
    ("score", "opinions", "verdict"),
    [
        (50, 400, "level"),  # although an even split scores 65
        (65, 400, "rated higher"),
        (35, 400, "rated lower"),
        (65, 20, "level"),
        (98, 9, "too few"),
    ],
)
def test_they_disagree_only_beyond_their_intervals(score, opinions, verdict):
    assert verdicts(score, lesson(0.5, opinions)) == {None: verdict}


def test_the_same_few_students_every_week_prove_no_more():
    two, few, many = (lesson(0.8, 30, pace=Counter(negative=count)) for count in (2, 3, 12))

    assert verdicts(80, *[two] * 10, 进度合适=99)["pace"] == "too few"
    assert verdicts(80, *[few] * 10, 进度合适=60)["pace"] == "level"
    assert verdicts(80, many, 进度合适=60, 教学态度=90) == {None: "level", "pace": "rated higher"}


def test_nothing_is_compared_without_feedback():
    assert verdicts(80) == {}


@pytest.mark.parametrize(
    ("item", "aspect"),
    [("教学态度", "attitude"), ("课外辅导", "guidance"), ("进度和作业都合适", None), ("Q7", None)],
)
def test_a_question_is_compared_with_the_one_aspect_that_it_names(item, aspect):
    assert aspect_of(item, bundled_aspects()) == aspect
