import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.opinion.comment import SENTIMENTS, AspectOpinion, Comment
from kesheng.opinion.grade import summarize
from kesheng.opinion.rollup import course_summary, rank, term_summary
from kesheng.opinion.scale import grade_of, grade_probabilities, score_of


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
        model_version="old",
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


def lesson(praises, complaints, class_size=None, version="old"):
    said = [PRAISE] * praises + [COMPLAINT] * complaints
    votes = [[each.model_copy(update={"model_version": version})] for each in said]
    return summarize(votes, class_size)


@given(st.floats(0, 1), st.integers(1, 5000))
def test_the_grades_probabilities_add_up_to_one(approval, votes):
    probabilities = grade_probabilities(approval, votes).values()
    assert min(probabilities) >= 0
    assert sum(probabilities) == pytest.approx(1)


@pytest.mark.parametrize(("approval", "votes"), [(1, 3), (0.7, 10), (0.45, 40)])
def test_the_grades_probabilities_match_a_simulation(approval, votes):
    draw = random.Random(0).betavariate
    shape = approval * votes + 0.5, (1 - approval) * votes + 0.5
    grades = [grade_of(score_of(draw(*shape))) for _ in range(5000)]

    for grade, probability in grade_probabilities(approval, votes).items():
        assert grades.count(grade) / 5000 == pytest.approx(probability, abs=0.025)


@pytest.mark.parametrize(
    ("opinions", "class_size", "provisional"),
    [(9, None, True), (10, None, False), (10, 50, False), (10, 51, True), (9, 9, True)],
)
def test_few_opinions_or_a_low_response_are_provisional(opinions, class_size, provisional):
    assert lesson(opinions, 0, class_size).provisional == provisional


def test_a_course_pools_its_votes_but_is_no_surer_than_its_largest_lesson():
    course = course_summary([lesson(20, 10, 50), lesson(10, 0, 50), summarize([])])

    assert (course.score, course.count, course.opinions) == (lesson(30, 10).score, 40, 30)
    assert (course.response_rate, course.model_version) == (0.4, "old")
    assert course.aspects == lesson(30, 10).aspects
    assert course_summary([lesson(4, 0)] * 10).provisional


def test_a_course_that_meets_more_often_has_no_more_say_in_the_term():
    term = term_summary([course_summary([lesson(10, 0)] * 16), course_summary([lesson(0, 10)])])

    assert (term.score, term.opinions) == (65, 20)


def test_a_ranking_leaves_out_provisional_scores_and_other_models():
    courses = {
        "best": [lesson(10, 0), lesson(0, 50, version="new")],
        "tied": [lesson(20, 0)],
        "third": [lesson(5, 5)],
        "too few": [lesson(9, 0)],
        "other model": [lesson(10, 0, version="new")],
    }

    assert rank(courses, "old") == {"best": 1, "tied": 1, "third": 3}
    assert course_summary(courses["best"]).model_version is None
