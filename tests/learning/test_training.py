import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neural_network import MLPClassifier

from kesheng import reports
from kesheng.errors import Ambiguous, BadInput, TooLarge
from kesheng.learning import TrainOptions, evaluation, layers, prediction_report, student_sheets
from kesheng.learning import training_report as report_of
from kesheng.learning.examples import TARGET
from kesheng.learning.examples.synthetic import course
from kesheng.learning.predictor import Spread
from tests.learning.helpers import last_term, marks, predicted, trained, without

RANDOM = np.random.default_rng(0)
FIRST, SECOND, NOISE = RANDOM.normal(size=(3, 100))


@pytest.mark.parametrize(
    ("shape", "method"),
    [(0 * FIRST, "constant"), (8 * FIRST, "linear"), (8 * FIRST * SECOND, "network")],
)
def test_the_simplest_model_that_fits_is_kept(shape, method):
    training = trained({"甲": FIRST, "乙": SECOND, TARGET: 70 + shape + 4 * NOISE}, hidden=(4, 4))
    assert training.model.predictor.method == method
    assert len(training.model.predictor.layers) == (3 if method == "network" else 1)


def test_the_reported_error_and_coverage_hold_for_new_students():
    training, fresh = last_term(), course(1000, seed=3)
    run = predicted(training.model, fresh)
    error = np.abs([each.value for each in run.predictions] - marks(fresh)).mean()
    low, high = np.transpose([each.interval for each in run.predictions])
    assert error == pytest.approx(training.same_class.scores.mean_error, rel=0.15)
    assert error < training.same_class.by_method["constant"].mean_error / 2
    assert 0.86 < np.mean((low <= marks(fresh)) & (marks(fresh) <= high)) < 0.94


def test_a_held_out_students_result_has_no_say_in_their_forecast():
    cohort = last_term().cohort.part(np.arange(200) < 50)
    folds = np.arange(50) % 2
    before = evaluation.evaluate(cohort, folds, (2,)).forecast
    cohort.results[folds == 0] = 100 - cohort.results[folds == 0]
    after = evaluation.evaluate(cohort, folds, (2,)).forecast
    for field in ("values", "low", "high", "risk"):
        np.testing.assert_equal(getattr(before, field)[:25], getattr(after, field)[:25])
    assert (before.values[25:] != after.values[25:]).all()


def test_a_mark_that_depends_on_the_class_shows_in_the_error_on_other_classes():
    section = np.arange(100) % 2
    columns = {"班级": section, "甲": FIRST, TARGET: 55 + 8 * FIRST + 20 * section + NOISE}
    training = trained(columns)
    assert training.other_classes.scores.mean_error > 1.5 * training.same_class.scores.mean_error
    assert any("other classes" in notice.english for notice in training.notices)


def test_two_rows_of_one_student_stay_in_one_fold():
    columns = without(course(40, seed=4), "班级")
    twice = {name: cells * 2 for name, cells in columns.items()}
    folds = trained(twice | {"课程": ["甲"] * 40 + ["乙"] * 40}).cohort.folds()
    assert (folds[:40] == folds[40:]).all()


@pytest.mark.parametrize(
    ("names", "edges"), [("不及格 及格 中等 良好", [60, 70, 80]), ("未通过 通过", [60])]
)
def test_words_are_predicted_as_words_with_probabilities(names, edges):
    def in_words(columns):
        words = np.array(names.split())[np.digitize(marks(columns), edges)]
        return without(columns, "班级") | {TARGET: words}

    training, fresh = trained(in_words(course(90, seed=5))), in_words(course(200, seed=6))
    run = predicted(training.model, fresh)
    failed = fresh[TARGET] == names.split()[0]
    assert np.mean([each.value for each in run.predictions] == fresh[TARGET]) > 0.55
    assert np.mean([each.at_risk for each in run.predictions] == failed) > 0.85
    for each in run.predictions:
        assert sum(each.probabilities.values()) == pytest.approx(1, abs=0.001)
        assert each.risk == pytest.approx(each.probabilities[names.split()[0]], abs=0.001)
    for report in (report_of(training), prediction_report(run), student_sheets(run)):
        assert names.split()[0] in reports.html_fragment(report)
        assert reports.workbook(report).startswith(b"PK")


def test_too_few_students_are_refused_by_the_files_name_alone():
    with pytest.raises(BadInput, match=r"^class\.csv has too little data: 29 students"):
        trained(course(29, seed=1))
    many = {f"x{number}": RANDOM.normal(size=40) for number in range(20)}
    with pytest.raises(BadInput, match="60 are needed"):
        trained(many | {TARGET: 70 + 9 * FIRST[:40]})


def test_input_past_a_limit_is_refused():
    with pytest.raises(TooLarge):
        trained({TARGET: range(50_001)})
    with pytest.raises(BadInput, match="hidden layers"):
        TrainOptions(hidden=(65,))


def test_without_a_target_the_likeliest_column_is_offered_first():
    with pytest.raises(Ambiguous) as raised:
        trained(course(40, seed=1), target=None)
    assert (raised.value.option, raised.value.choices[0]) == ("target", TARGET)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@settings(max_examples=5)
@given(st.sets(st.integers(0, 3), min_size=2))
def test_saved_weights_give_scikit_learns_probabilities_whichever_categories_were_seen(seen):
    inputs = np.column_stack([FIRST, SECOND])
    labels = np.array(sorted(seen))[FIRST.argsort().argsort() * len(seen) // 100]
    saved = layers.fit_categories(layers.Method.NETWORK, inputs, labels, (3,), 4)
    odds = np.exp(layers.forward(saved, inputs))
    expected = layers._network(MLPClassifier, inputs, labels, (3,)).predict_proba(inputs)
    chances = odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(chances[:, sorted(seen)], expected, atol=1e-3)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_intervals_cover_nine_in_ten_of_skewed_and_uneven_errors(seed):
    random = np.random.default_rng(seed)
    guesses = random.uniform(40, 90, 6000)
    results = guesses + (1 - random.exponential(size=6000)) * (100 - guesses) / 4
    spread = Spread.fit(guesses[:3000], results[:3000])
    low, high = spread.interval(guesses, spread.scale(guesses))
    is_covered = ((low <= results) & (results <= high))[3000:]
    for part in (guesses[3000:] < 65, guesses[3000:] >= 65):
        assert 0.85 < is_covered[part].mean() < 0.95
