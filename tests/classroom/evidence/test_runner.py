import sys
from datetime import timedelta

import pytest
from sqlalchemy import select

from kesheng.classroom.evidence import child, library, retention, runner
from kesheng.classroom.evidence.work import Part, Product
from kesheng.classroom.staff import teaching
from kesheng.classroom.sweep import sweep
from kesheng.errors import Conflict, NotFound
from kesheng.learning import examples
from kesheng.store.analysis_schema import AnalysisRow, Kind, PartRow, RatingRow, Stage
from kesheng.store.schema import utc_now
from tests.classroom_helpers import add_staff, eventually
from tests.evidence_helpers import analysed, published, responses, uploaded
from tests.servers import on_both_back_ends

FILE = responses(("王芳", "数学"))


@pytest.fixture
def officer(campus):
    return add_staff(campus, "officer", "officer")


def stored(campus, column):
    with campus.database.reading() as session:
        return set(session.scalars(select(column)))


def pass_days(campus, days):
    for _ in range(2):  # condemned, and then erased
        retention.erase_due(campus, utc_now() + timedelta(days=days))


def test_the_sweep_has_a_child_analyse_a_file_and_then_erases_it(campus, officer, monkeypatch):
    monkeypatch.setattr(library, "CHUNK_BYTES", 20)
    analysis_id = uploaded(campus, officer, FILE)

    def swept():
        sweep(campus, utc_now())
        return "upload" not in stored(campus, PartRow.name)

    eventually(swept)

    page = library.read_part(campus, officer, analysis_id, Part.PAGE).decode()
    assert "王芳" in page


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a child's memory.")
def test_a_file_that_takes_too_much_memory_fails_alone(campus, officer, monkeypatch):
    monkeypatch.setattr(child, "MAX_MEMORY_BYTES", 2**20)
    analysis_id = uploaded(campus, officer, responses(("王芳", "数学"), count=50_000))

    runner.run(campus, runner.claim_next(campus, utc_now()))

    assert "too large" in library.entry(campus, officer, analysis_id).outcome.failure


def test_two_run_at_once_and_a_dead_servers_work_is_taken_over(campus, officer):
    first, second, _ = (uploaded(campus, officer, FILE) for _ in range(3))
    dead, other, none = (runner.claim_next(campus, utc_now()) for _ in range(3))
    assert (dead.analysis_id, other.analysis_id, none) == (first, second, None)

    assert runner.claim_next(campus, utc_now() + runner.LEASE).analysis_id == first
    runner.finish(campus, dead, Product())

    assert library.entry(campus, officer, first).row.stage is Stage.RUNNING


def test_a_file_is_given_up_when_every_server_dies_on_it(campus, officer):
    analysis_id = uploaded(campus, officer, FILE)

    for attempt in range(runner.MAX_ATTEMPTS + 1):
        runner.claim_next(campus, utc_now() + attempt * 2 * runner.LEASE)

    assert library.entry(campus, officer, analysis_id).row.stage is Stage.FAILED


@on_both_back_ends
def test_deleting_a_running_analysis_leaves_nothing(campus, officer):
    analysis_id = uploaded(campus, officer, FILE)
    claim = runner.claim_next(campus, utc_now())

    library.delete(campus, officer, analysis_id)
    runner.finish(campus, claim, Product(parts={Part.PAGE: b"late"}))

    with pytest.raises(NotFound):
        library.entry(campus, officer, analysis_id)
    pass_days(campus, 0)
    assert stored(campus, AnalysisRow.id) == stored(campus, PartRow.name) == set()


def test_one_person_cannot_pile_up_files(campus, officer):
    for _ in range(library.MAX_UNFINISHED_EACH):
        uploaded(campus, officer, FILE)

    with pytest.raises(Conflict):
        uploaded(campus, officer, FILE)


@on_both_back_ends
def test_an_unanswered_file_lasts_a_day_names_half_a_year_and_figures_for_good(campus, officer):
    teacher = add_staff(campus, "王芳")
    course_id = teaching.course_named(campus, teacher, "数学")
    shared = published(campus, officer, FILE)
    names = analysed(campus, teacher, examples.THIS_TERM.read_bytes(), course_id, Kind.GROUPING)
    asking = analysed(campus, officer, examples.LAST_TERM.read_bytes(), None, Kind.TRAINING)

    for days, kept in ((0, {shared, names, asking}), (2, {shared, names}), (181, {shared})):
        pass_days(campus, days)
        assert stored(campus, PartRow.analysis_id) == stored(campus, AnalysisRow.id) == kept
    pass_days(campus, 366)

    assert stored(campus, PartRow.name) == set()
    assert stored(campus, RatingRow.course_id) == {course_id}
    assert not library.entry(campus, officer, shared).has_report
