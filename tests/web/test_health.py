from datetime import timedelta

from prometheus_client.parser import text_string_to_metric_families

from kesheng.feedback.intake import Submission
from kesheng.operations import metrics
from kesheng.store.schema import utc_now
from tests.servers import on_both_back_ends, on_postgres
from tests.service_helpers import open_lesson, report_a_worker, silence, submit


@on_both_back_ends
def test_metrics_tell_of_the_queue_and_of_no_lesson(app, database, run_cli, monkeypatch):
    lessons = open_lesson(database, "甲"), open_lesson(database, "乙")
    for lesson, seconds in zip(lessons, (2, 4), strict=True):
        submit(database, lesson.id, Submission(silence(seconds)))
    report_a_worker(database, speed=3)
    monkeypatch.setattr(metrics, "utc_now", lambda: utc_now() + timedelta(minutes=90))
    token = run_cli("token", "create", "--metrics-only").stdout.strip()
    prometheus = app.test_client()
    prometheus.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

    families = text_string_to_metric_families(prometheus.get("/metrics").text)

    samples = [sample for family in families for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert {label for sample in samples for label in sample.labels} == {"kind"}
    assert values["kesheng_jobs", "cut_comment"] == values["kesheng_waiting_comments",] == 2
    assert values["kesheng_recognition_speed",] == 3
    assert round(values["kesheng_catch_up_seconds",]) == 2
    assert values["kesheng_longest_wait_seconds",] // 3600 == 1
    assert prometheus.get(f"/api/v1/lessons/{lesson.id}/score").status_code == 401
    assert prometheus.get(f"/api/v1/join/{lesson.join_code}").status_code == 401


@on_postgres
def test_without_its_database_a_server_lives_but_is_not_ready(app, database, postgres, run_cli):
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = (
        f"Bearer {run_cli('token', 'create').stdout.strip()}"
    )
    paths = "/healthz", "/readyz", f"/api/v1/lessons/{open_lesson(database).id}/score"

    postgres.stop()
    try:
        assert [client.get(path).status_code for path in paths] == [200, 503, 503]
    finally:
        postgres.start()

    assert [client.get(path).status_code for path in paths] == [200, 200, 200]
