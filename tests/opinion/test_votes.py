import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.opinion.grade import Summary, summarize
from kesheng.opinion.rollup import course_summary, term_summary
from kesheng.opinion.scale import score_of
from kesheng.opinion.votes import Votes, vote_of
from tests.scripted_readings import (
    COLD_ROOM,
    EXAM_SCOPE,
    LEGIBLE_NOW,
    MIXED,
    PRAISE,
    PRAISE_AND_WISH,
    TOO_FAST,
    WISH,
)

comments = st.sampled_from([PRAISE, PRAISE_AND_WISH, MIXED, WISH, TOO_FAST, COLD_ROOM, EXAM_SCOPE])
classes = st.lists(st.lists(comments, max_size=3), max_size=12)


def lesson(*said):
    return summarize([each] for each in said)


def stored_without_votes(summary):
    return Summary.model_validate_json(summary.model_dump_json(exclude={"votes", "unscored"}))


@pytest.mark.parametrize(
    ("said", "vote", "score"),
    [
        ([PRAISE, COLD_ROOM], "praise", 100),
        ([LEGIBLE_NOW], "praise", 100),
        ([PRAISE_AND_WISH], "praise_with_wishes", 93),
        ([PRAISE, WISH, WISH], "praise_with_wishes", 93),
        ([MIXED], "praise_and_complaint", 65),
        ([PRAISE, PRAISE, PRAISE_AND_WISH, TOO_FAST], "praise_and_complaint", 65),
        ([WISH, EXAM_SCOPE], "wishes_alone", 32.5),
        ([WISH, TOO_FAST], "complaint", 0),
        ([COLD_ROOM, EXAM_SCOPE], None, None),
    ],
)
def test_a_vote_comes_from_all_that_a_respondent_said(said, vote, score):
    assert (vote_of(said), summarize([said] * 12).score) == (vote, score)


@given(st.lists(classes, min_size=1, max_size=4))
def test_the_votes_of_a_lesson_or_a_course_give_its_score(lessons):
    summaries = list(map(summarize, lessons))
    course = course_summary(summaries)

    for summary in (*summaries, course):
        praise, wishful, mixed, wish, complaint = dict(summary.votes).values()
        if total := praise + wishful + mixed + wish + complaint:
            twentieths = 20 * praise + 18 * wishful + 10 * mixed + 5 * wish
            assert summary.score == score_of(twentieths / (20 * total))
    assert all(each.votes.total == each.opinions for each in summaries)
    said = [comment for respondents in lessons for own in respondents for comment in own]
    assert course.unscored == said.count(COLD_ROOM) + said.count(EXAM_SCOPE)


def test_a_lesson_stored_without_votes_keeps_its_weight_and_its_course_has_no_counts():
    old, new = stored_without_votes(lesson(PRAISE, MIXED, TOO_FAST)), lesson(PRAISE)

    course = course_summary([old, new])

    assert (old.score, old.votes, old.unscored) == (65, None, None)
    assert (course.approval, course.votes, course.unscored) == (0.625, None, None)


def test_such_a_lesson_with_no_score_hides_no_counts():
    course = course_summary([stored_without_votes(lesson(COLD_ROOM)), lesson(PRAISE, EXAM_SCOPE)])

    assert (course.votes, course.unscored) == (Votes(praise=1), 2)


def test_a_term_has_no_counts_since_they_would_give_another_score():
    weekly, once = course_summary([lesson(PRAISE)] * 9), course_summary([lesson(TOO_FAST)])

    term = term_summary([weekly, once])

    assert (term.score, term.votes) == (65, None)


def test_a_provisional_grade_is_not_settled():
    assert [lesson(*[TOO_FAST] * size).settled_grade for size in (9, 10)] == [None, "不及格"]
