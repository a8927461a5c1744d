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
    ("score", "approval", "opinions", "verdict"),
    [
        (57, 0.44, 900, "disagree"),  # although both score 57
        (95, 0.6, 400, "agree"),  # although the lessons score only 72
        (35, 0.6, 400, "disagree"),
        (51, 0.6, 400, "unclear"),
        (65, 0.4, 20, "unclear"),
        (98, 0, 9, "too few"),
    ],
)
def test_each_is_placed_by_its_own_midpoint(score, approval, opinions, verdict):
    assert verdicts(score, lesson(approval, opinions)) == {None: verdict}


def test_the_same_few_students_every_week_prove_no_more():
    two, few, many = (lesson(0.8, 30, pace=Counter(negative=count)) for count in (2, 3, 12))

    assert verdicts(80, *[two] * 10, 进度合适=99)["pace"] == "too few"
    assert verdicts(80, *[few] * 10, 进度合适=60)["pace"] == "unclear"
    assert verdicts(80, many, 进度合适=60, 教学态度=90) == {None: "agree", "pace": "disagree"}


def test_nothing_is_compared_without_feedback():
    assert verdicts(80) == {}


@pytest.mark.parametrize(
    ("item", "aspect"),
    [("教学态度", "attitude"), ("课外辅导", "guidance"), ("进度和作业都合适", None), ("Q7", None)],
)
def test_a_question_is_compared_with_the_one_aspect_that_it_names(item, aspect):
    assert aspect_of(item, bundled_aspects()) == aspect
