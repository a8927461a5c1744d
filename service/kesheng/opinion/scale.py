"""Turn a class's approval, from 0 to 1, into its score, interval and grade."""

from typing import Literal

from scipy.special import betainc

from kesheng.estimators.wilson import wilson_interval

Grade = Literal["优秀", "良好", "中等", "及格", "不及格"]
LOWEST_SCORES: dict[Grade, int] = {"优秀": 90, "良好": 80, "中等": 70, "及格": 60, "不及格": 0}

EVEN_SPLIT_SCORE = 65  # the middle of 及格


def score_of(approval: float) -> float:
    """Turn approval into a score, on two straight lines that meet at an even split."""
    if approval < 0.5:
        return round(2 * approval * EVEN_SPLIT_SCORE, 1)
    return round(100 - 2 * (1 - approval) * (100 - EVEN_SPLIT_SCORE), 1)


def grade_of(score: float) -> Grade:
    return next(grade for grade, lowest in LOWEST_SCORES.items() if score >= lowest)


def score_interval(approval: float, votes: int) -> tuple[float, float]:
    low, high = wilson_interval(approval, votes)
    return score_of(max(0.0, low)), score_of(min(1.0, high))


def grade_probabilities(approval: float, votes: int) -> dict[Grade, float]:
    """Say how sure each grade is on so few votes, from Jeffreys's beta posterior."""
    for_, against = approval * votes + 0.5, (1 - approval) * votes + 0.5
    probabilities, below_better_grade = {}, 1.0
    for grade, lowest in LOWEST_SCORES.items():
        below = float(betainc(for_, against, approval_of(lowest)))
        probabilities[grade], below_better_grade = below_better_grade - below, below
    return probabilities


def approval_of(score: float) -> float:
    if score < EVEN_SPLIT_SCORE:
        return score / (2 * EVEN_SPLIT_SCORE)
    return 1 - (100 - score) / (2 * (100 - EVEN_SPLIT_SCORE))
