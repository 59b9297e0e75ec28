"""GET /metrics, for Prometheus. Any web process gives the figures of the whole deployment."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, F, Max, Q
from django.db.models.functions import Now
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import RedisError

from theorems.models import Environment, Job, Rejudgement, Submission, Verdict
from theorems.queue import presence, step_times

LANES = {"live": Q(priority__gte=0), "background": Q(priority__lt=0)}


def serve(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "")
    if not settings.METRICS_TOKEN or not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        raise Http404
    return HttpResponse(generate_latest(Figures()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        revisions = dict(Environment.objects.values_list("pk", "revision"))
        yield from _queues(revisions)
        yield _workers(revisions)
        yield _verdicts(revisions)
        yield _rejudgements()
        yield from _step_times(revisions)


def _queues(revisions: dict[int, str]) -> Iterator[Metric]:
    labels = ["environment", "lane"]
    depth = GaugeMetricFamily("prove2me_queue_depth", "Jobs that wait.", labels=labels)
    age = GaugeMetricFamily("prove2me_queue_age_seconds", "The age of the oldest job that waits.", labels=labels)
    running = GaugeMetricFamily("prove2me_jobs_running", "Jobs that a worker holds.", labels=labels)
    queued = Q(state=Job.State.QUEUED)
    for environment_id, revision in revisions.items():
        for lane, in_lane in LANES.items():
            unfinished = Job.objects.filter(in_lane, environment_id=environment_id).exclude(state=Job.State.DONE)
            found = unfinished.aggregate(
                depth=Count("pk", filter=queued),
                running=Count("pk", filter=~queued),
                age=Max(Now() - F("created_at"), filter=queued, default=timedelta()),
            )
            depth.add_metric([revision, lane], found["depth"])
            age.add_metric([revision, lane], found["age"].total_seconds())
            running.add_metric([revision, lane], found["running"])
    yield from (depth, age, running)


def _workers(revisions: dict[int, str]) -> Metric:
    family = GaugeMetricFamily("prove2me_workers", "Workers that are alive.", labels=["environment"])
    counts = dict(presence.workers().values_list("environment").annotate(Count("pk")))
    for environment_id, revision in revisions.items():
        family.add_metric([revision], counts.get(environment_id, 0))
    return family


def _verdicts(revisions: dict[int, str]) -> Metric:
    family = CounterMetricFamily("prove2me_verdicts", "Verdicts on submissions.", labels=["environment", "status"])
    rows = (
        Verdict.objects.filter(event=Verdict.Event.JUDGED)
        .values_list("library_revision", "status")
        .annotate(Count("pk"))
    )
    counts = {(revision, status): count for revision, status, count in rows}
    for revision in revisions.values():
        for status in Submission.Status.values:
            if status != Submission.Status.PENDING:
                family.add_metric([revision, status], counts.get((revision, status), 0))
    return family


def _rejudgements() -> Metric:
    family = CounterMetricFamily("prove2me_rejudgements", "Finished rejudges.", labels=["result"])
    counts = dict(Rejudgement.objects.values_list("result").annotate(Count("pk")))
    for result in Rejudgement.Result.values:
        if result != Rejudgement.Result.WAITING:
            family.add_metric([result], counts.get(result, 0))
    return family


def _step_times(revisions: dict[int, str]) -> Iterator[Metric]:
    steps = HistogramMetricFamily("prove2me_step_seconds", "A job's time in one step.", labels=["environment", "step"])
    try:
        histograms, counts = step_times.histograms(), step_times.start_counts()
    except RedisError:
        histograms, counts = None, {}
    yield GaugeMetricFamily("prove2me_redis_up", "Whether Redis answers.", value=histograms is not None)
    for (environment_id, step), histogram in sorted((histograms or {}).items()):
        if environment_id in revisions:
            buckets = [(str(bound).replace("inf", "+Inf"), count) for bound, count in histogram.at_most.items()]
            steps.add_metric([revisions[environment_id], step], buckets, histogram.seconds)
    yield steps
    starts = CounterMetricFamily(
        "prove2me_starts", "Compilations, by how they started.", labels=["environment", "start"]
    )
    for (environment_id, start), count in sorted(counts.items()):
        if environment_id in revisions:
            starts.add_metric([revisions[environment_id], start], count)
    yield starts
