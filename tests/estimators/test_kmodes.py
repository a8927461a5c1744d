import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from kesheng.estimators.kmodes import SEARCH_ROWS, KModes, elbow

answers = arrays(int, (20, 3), elements=st.integers(1, 5))


def planted(count, items, levels=(1, 3, 5), noise=0.4):
    random = np.random.default_rng(0)
    truth = random.choice(levels, count)
    return (truth[:, None] + random.normal(0, noise, (count, items))).round().clip(1, 5), truth


@parametrize_with_checks(
    [KModes(3), KModes(3, ordered=True)],
    expected_failed_checks=lambda model: (
        {} if model.ordered else {"check_clustering": "Gaussian blobs are not categories"}
    ),
)
def test_follows_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_cooccurrence_is_ahmad_and_deys_formula():
    rows = [["x", "p", "s"]] * 3 + [["x", "q", "s"], ["y", "q", "s"], ["y", "q", "t"]]
    by_second = max(3 / 4, 0) + max(1 / 4, 1) - 1
    by_third = max(1, 1 / 2) + max(0, 1 / 2) - 1
    assert KModes(2).fit(rows).value_distances_[0][0, 1] == (by_second + by_third) / 2


def test_matching_centres_are_the_most_frequent_values():
    rows = [["优", "良"], ["优", "中"], ["差", "中"], ["优", "差"]]
    model = KModes(1, distance="matching").fit(rows)
    assert model.cluster_centers_.tolist() == [["优", "中"]]
    assert model.inertia_ == 3


@pytest.mark.parametrize(("count", "items"), [(300, 4), (3 * SEARCH_ROWS, 28)])
def test_the_elbow_finds_planted_clusters(count, items):
    rows, truth = planted(count, items)
    model = KModes(ordered=True).fit(rows)
    assert sorted(model.cluster_centers_.tolist()) == [[level] * items for level in (1, 3, 5)]
    assert adjusted_rand_score(truth, model.labels_) > 0.97


def test_an_ordered_value_joins_the_nearer_end_of_the_scale():
    rows = [[5, 5]] * 50 + [[3, 3]] * 40 + [[1, 1]] * 2
    labels = KModes(2, ordered=True).fit(rows).labels_
    assert labels[-1] == labels[50] != labels[0]


def test_values_that_keep_the_same_company_are_still_told_apart():
    assert KModes(4).fit([[0, 0], [0, 1], [1, 0], [1, 1]]).n_clusters_ == 4


def test_few_distinct_rows_each_get_a_cluster():
    assert KModes().fit([["a", "a"]] * 5).n_clusters_ == 1
    assert KModes().fit([["a", "a"], ["b", "b"], ["c", "c"]] * 5).n_clusters_ == 3
    assert KModes(9).fit([["a"], ["b"]]).n_clusters_ == 2


def test_an_unseen_value_has_no_say():
    model = KModes(2).fit([["a", "x"], ["b", "y"]])
    assert model.predict([["new", "x"], ["new", "y"]]).tolist() == model.labels_.tolist()


def test_the_elbow_is_where_the_error_stops_falling():
    assert elbow(np.array([100, 60, 30, 4, 3.5, 3, 2.8, 2.7])) == 4


def test_a_column_of_ids_is_refused():
    with pytest.raises(ValueError, match="Drop ids"):
        KModes(2).fit(np.arange(6000)[:, None])


@settings(max_examples=30)
@given(answers, st.permutations(range(20)), st.booleans())
def test_the_order_of_rows_changes_nothing(rows, order, ordered):
    first, second = (KModes(3, ordered=ordered).fit(each) for each in (rows, rows[order]))
    assert np.array_equal(first.labels_[order], second.labels_)
    assert np.array_equal(first.predict(first.cluster_centers_), np.arange(first.n_clusters_))


@settings(max_examples=30)
@given(answers)
def test_relocation_never_raises_the_error(rows):
    assert KModes(3).fit(rows).inertia_ <= KModes(3, relocate=False).fit(rows).inertia_ + 1e-9
