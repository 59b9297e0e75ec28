"""The queue. The row is the job; a Celery message only wakes a worker, and may be lost."""

import logging
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest, Now
from kombu.exceptions import OperationalError
from redis import RedisError

from lean_worker.judge import Judge
from prove2me import logs, redis
from prove2me.accounts.models import User
from prove2me.celery import app
from theorems.models import Environment, Job

logger = logging.getLogger(__name__)

WORK_TASK = "theorems.work"
BACKGROUND = -1
MAX_ATTEMPTS = 5
RETRY_DELAY = timedelta(seconds=2)
SERVICE_ERROR_MESSAGE = "Verification service error: the fault is this server's, not the file's. Send it again later."

Write = Callable[[], None]


@dataclass(frozen=True)
class Kind:
    name: str
    run: Callable[[Job, Judge], Write]
    """The slow part, outside any transaction. It returns the write that stores its result."""
    give_up: Callable[[Job], None]
    """Records that the platform failed for good."""


class MustWait(Exception):
    """Raised by `Kind.run`: the job needs an earlier one to finish first."""

    def __init__(self, job_id: int) -> None:
        super().__init__(job_id)
        self.job_id = job_id


kinds: dict[str, Kind] = {}


def register(kind: Kind) -> None:
    kinds[kind.name] = kind


def enqueue(kind: Kind, account: User, environment: Environment, *, priority: int = 0) -> Job:
    job = Job.objects.create(kind=kind.name, account=account, environment=environment, priority=priority)
    _wake_on_commit(environment.pk)
    return job


def enqueue_background(kind: Kind, owners: Sequence[tuple[uuid.UUID, int]]) -> list[Job]:
    """One job for each account and environment. They run in order, when nothing else is ready."""
    for environment_id in {environment_id for _, environment_id in owners}:
        _wake_on_commit(environment_id)
    return Job.objects.bulk_create(
        Job(kind=kind.name, account_id=account_id, environment_id=environment_id, priority=BACKGROUND)
        for account_id, environment_id in owners
    )


def queue_name(environment_id: int) -> str:
    return f"environment-{environment_id}"


def wake(environment_id: int) -> None:
    try:
        app.send_task(WORK_TASK, queue=queue_name(environment_id), ignore_result=True)
    except OperationalError as error:
        logger.warning("Could not wake a worker, so the sweeper will: %s", error)


def _wake_on_commit(environment_id: int) -> None:
    # Not a partial: Django logs a robust callback's failure under its __qualname__.
    transaction.on_commit(lambda: wake(environment_id), robust=True)


def _ready() -> QuerySet[Job]:
    unblocked = Q(waits_for__isnull=True) | Q(waits_for__state=Job.State.DONE)
    return Job.objects.filter(unblocked, state=Job.State.QUEUED, due_at__lte=Now())


def _lease_end() -> Any:
    return Now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


@transaction.atomic
def claim(environment_id: int) -> Job | None:
    """Accounts take turns: the job that has waited longest since its account was last served goes next."""
    served = Job.objects.filter(account=OuterRef("account"), environment_id=environment_id, served_at__isnull=False)
    waiting_since = Greatest("created_at", Subquery(served.order_by("-served_at").values("served_at")[:1]))
    ready = _ready().filter(environment_id=environment_id).select_for_update(skip_locked=True, no_key=True, of=["self"])
    # Asked apart, so that a long rejudge is not sorted for every live job.
    job = (
        ready.filter(priority__gte=0).order_by("-priority", waiting_since, "id").first()
        or ready.filter(priority__lt=0).order_by("-priority", "id").first()
    )
    if job:
        job.state, job.lease, job.attempts = Job.State.RUNNING, uuid.uuid4(), job.attempts + 1
        Job.objects.filter(pk=job.pk).update(
            state=job.state, lease=job.lease, attempts=job.attempts, due_at=_lease_end(), served_at=Now()
        )
    return job


def _leased(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, lease=job.lease)


def renew(job: Job) -> None:
    _leased(job).update(due_at=_lease_end())


def _release(job: Job, state: Job.State, **changes: Any) -> bool:
    """False if the lease has passed to someone else."""
    return bool(_leased(job).update(state=state, lease=None, served_at=Now(), **changes))


@transaction.atomic
def finish(job: Job, write: Write) -> None:
    if _release(job, Job.State.DONE):
        write()


def postpone(job: Job, until_job_id: int | None) -> None:
    _release(job, Job.State.QUEUED, waits_for_id=until_job_id, attempts=F("attempts") - 1, due_at=Now())


def retry(job: Job) -> None:
    if job.attempts < MAX_ATTEMPTS:
        _release(job, Job.State.QUEUED, due_at=Now() + RETRY_DELAY * job.attempts)
    else:
        logger.error("Gave up on %s after %d attempts", job, job.attempts)
        finish(job, partial(kinds[job.kind].give_up, job))


def sweep() -> None:
    """Take back the jobs of workers that have died, and repeat wake-ups that may have been lost."""
    for job in Job.objects.filter(state=Job.State.RUNNING, due_at__lt=Now()):
        with logs.about(job=job.pk):
            logger.warning("The worker of %s has gone", job)
            retry(job)
    for environment_id in _ready().values_list("environment_id", flat=True).distinct():
        if not _is_being_woken(environment_id):
            wake(environment_id)


def _is_being_woken(environment_id: int) -> bool:
    """Wake-ups would otherwise pile up for as long as an environment has no idle worker."""
    try:
        return bool(redis.client().exists(queue_name(environment_id)))
    except RedisError:
        return False


def positions(job_ids: Collection[int]) -> dict[int, int]:
    """Roughly where each job stands, as accounts take turns: 1 is next, and 0 is being judged."""
    environments = Job.objects.filter(pk__in=job_ids).values("environment")
    queued = Job.objects.filter(state=Job.State.QUEUED, environment__in=environments, priority__gte=0).order_by("id")
    turns: Counter[tuple[int, uuid.UUID]] = Counter()
    order = []
    for job_id, environment_id, account_id in queued.values_list("id", "environment_id", "account_id"):
        turns[environment_id, account_id] += 1
        order.append((turns[environment_id, account_id], job_id, environment_id))
    found = dict.fromkeys(job_ids, 0)
    ahead: Counter[int] = Counter()
    for _, job_id, environment_id in sorted(order):
        ahead[environment_id] += 1
        if job_id in found:
            found[job_id] = ahead[environment_id]
    behind = Job.objects.filter(pk__in=job_ids, state=Job.State.QUEUED, priority__lt=0)
    return found | {pk: ahead[environment_id] + 1 for pk, environment_id in behind.values_list("id", "environment_id")}
