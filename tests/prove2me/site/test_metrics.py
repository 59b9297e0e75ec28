import json
import logging
from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from prove2me import logs
from tests.theorems.factories import make_pending
from theorems.models import Job, Theorem


@pytest.mark.parametrize(("token", "header"), [("", ""), ("", "Bearer "), ("right", ""), ("right", "Bearer wröng")])
def test_metrics_are_not_public(db, client, settings, token, header):
    settings.METRICS_TOKEN = token
    reply = client.get("/metrics", headers={"Authorization": header})
    assert reply.status_code == 404
    assert b"prove2me_" not in reply.content


def test_a_job_shows_in_the_metrics_and_the_log(solver, starter, client, settings, caplog):
    caplog.handler.setFormatter(logs.JsonFormatter())
    caplog.set_level(logging.INFO)
    problem = solver.pose("measured", ": True")
    proof = solver.prove(problem, "theorem solution : True := trivial")
    waiting = make_pending(Theorem.objects.get())
    Job.objects.filter(pk=waiting.job_id).update(created_at=timezone.now() - timedelta(hours=1))

    settings.METRICS_TOKEN = "right"
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def value(name, **labels):
        labels["environment"] = starter.revision
        return next(each.value for each in samples if (each.name, each.labels) == (f"prove2me_{name}", labels))

    assert [value("queue_depth", lane=lane) for lane in ("live", "background")] == [1, 0]
    assert value("queue_age_seconds", lane="live") >= 3599
    assert [value("verdicts_total", status=status) for status in ("ACCEPTED", "CE")] == [1, 0]
    assert value("workers") == 0
    assert sum(each.value for each in samples if each.name == "prove2me_starts_total") == 2
    for step, jobs in {"imports": 2, "compile": 2, "export": 1, "check": 2, "store": 2}.items():
        assert value("step_seconds_count", step=step) == value("step_seconds_bucket", step=step, le="300.0") == jobs
        assert value("step_seconds_sum", step=step) > 0

    line = json.loads(caplog.text.splitlines()[-1])
    assert (line["job"], line["kind"]) == (Job.objects.get(submission=proof["id"]).pk, "submission")
    assert line["compile_seconds"] > 0
    assert value("starts_total", start=line["start"]) >= 1


def test_a_failure_is_one_line_of_json_and_text_names_the_job():
    error = ValueError("two\nlines")
    record = logging.makeLogRecord({"msg": "Failed", "exc_info": (ValueError, error, None)})
    with logs.about(job=7):
        (line,) = logs.JsonFormatter().format(record).splitlines()
        assert "Failed job=7" in logs.TextFormatter().format(record)
    assert "two\nlines" in json.loads(line)["exception"]
    assert "job" not in logs.TextFormatter().format(record)
