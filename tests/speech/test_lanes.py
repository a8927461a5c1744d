import itertools
import threading

import pytest

from kesheng.speech import lanes
from kesheng.speech.lanes import in_lanes


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(lanes, "usable_cores", lambda: 2)


def test_results_keep_their_order_when_a_later_item_finishes_first():
    second_is_done = threading.Event()

    def work(number):
        if number == 0:
            assert second_is_done.wait(30)
        second_is_done.set()
        return number

    assert list(in_lanes(work, range(20))) == list(range(20))


def test_an_endless_source_is_read_only_a_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(in_lanes(abs, source), 10)) == list(range(10))
    assert next(source) <= 15


def test_a_failure_comes_in_its_turn():
    results = in_lanes(lambda number: 6 // number, [3, 2, 0, 1])
    assert [next(results), next(results)] == [2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)
