"""The queue. The row is the job; a Celery message only wakes a worker, and may be lost."""

import logging
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest, Now
from kombu.exceptions import OperationalError

from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from prove2me.accounts.models import User
from prove2me.celery import app
from prove2me.errors import Conflict
from prove2me.teams.access import is_member, team_ids
from theorems.locks import lock_environment
from theorems.models import Environment, Job
from theorems.models.jobs import CANCELLED, SERVICE_ERROR

logger = logging.getLogger(__name__)

WORK_TASK = "theorems.work"
BACKGROUND = -1
MAX_ATTEMPTS = 5
RETRY_DELAY = timedelta(seconds=2)

Write = Callable[[], None]


class Unjudged(Rejection):
    """Why a job ended without an answer from the judge. Its `detail` is the whole message."""


SERVICE_FAILURE = Unjudged(
    SERVICE_ERROR, "Verification service error: the server failed, and your file is not the cause. Send it again later."
)
CANCELLED_BY_SENDER = Unjudged(CANCELLED, "Its sender cancelled this before it was judged.")
CANCELLED_BY_MODERATOR = Unjudged(CANCELLED, "A moderator cancelled this before it was judged.")
LEFT_THE_TEAM = Unjudged(CANCELLED, "Its sender left the team before it was judged.")


@dataclass(frozen=True)
class Kind:
    name: str
    run: Callable[[Job, Judge], Write]
    """The slow part, outside any transaction. It returns the write that stores its result."""
    give_up: Callable[[Job, Unjudged], None]
    """Records that the job was cancelled, or that the platform failed for good."""
    lock: Callable[[Job], None] = lambda job: lock_environment(job.environment_id)
    """Takes the locks that either write needs."""


class AlreadyFinished(Conflict):
    def __init__(self) -> None:
        super().__init__("finished", "The judge has already finished with this, so there is nothing to cancel.")


class MustWait(Exception):
    """Raised by `Kind.run`: the job needs an earlier one to finish first."""

    def __init__(self, job_id: int) -> None:
        super().__init__(job_id)
        self.job_id = job_id


class Stale(Exception):
    """Private work that the job read has since been replaced or deleted, so nothing is stored and it runs again."""


kinds: dict[str, Kind] = {}


def register(kind: Kind) -> None:
    kinds[kind.name] = kind


def enqueue(
    kind: Kind, account: User, environment: Environment, *, team_id: uuid.UUID | None = None, priority: int = 0
) -> Job:
    """A job that reads or writes a team's work on its account's behalf must name the team."""
    job = Job.objects.create(
        kind=kind.name, account=account, environment=environment, team_id=team_id, priority=priority
    )
    _wake_on_commit(environment.pk)
    return job


def enqueue_many(kind: Kind, owners: Sequence[tuple[uuid.UUID, int]], *, priority: int = 0) -> list[Job]:
    """One job for each account and environment, in order."""
    for environment_id in {environment_id for _, environment_id in owners}:
        _wake_on_commit(environment_id)
    return Job.objects.bulk_create(
        Job(kind=kind.name, account_id=account_id, environment_id=environment_id, priority=priority)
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


def ready() -> QuerySet[Job]:
    unblocked = Q(waits_for__isnull=True) | Q(waits_for__state=Job.State.DONE)
    return Job.objects.filter(unblocked, state=Job.State.QUEUED, due_at__lte=Now())


def _lease_end() -> Any:
    return Now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


@transaction.atomic
def claim(environment_id: int) -> Job | None:
    """Accounts take turns: first those on the fewest workers, then the one that has waited longest since its turn."""
    own = Job.objects.filter(account=OuterRef("account"), environment_id=environment_id)
    running = own.filter(state=Job.State.RUNNING, priority__gte=0).values("account").annotate(count=Count("pk"))
    workers_held = Subquery(running.values("count")).asc(nulls_first=True)
    served = own.filter(served_at__isnull=False).order_by("-served_at")
    waiting_since = Greatest("created_at", Subquery(served.values("served_at")[:1]))
    free = ready().filter(environment_id=environment_id).select_for_update(skip_locked=True, no_key=True, of=["self"])
    # Asked apart, so that a long rejudge is not sorted for every live job.
    job = (
        free.filter(priority__gte=0).order_by(workers_held, "-priority", waiting_since, "id").first()
        or free.filter(priority__lt=0).order_by("-priority", "id").first()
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


def is_lost(job: Job) -> bool:
    """Whether it has been cancelled, or taken from the worker that claimed it."""
    return Job.objects.filter(pk=job.pk).exclude(lease=job.lease).exists()


def _release(job: Job, state: Job.State, **changes: Any) -> bool:
    """False if the lease has passed to someone else."""
    return bool(_leased(job).update(state=state, lease=None, served_at=Now(), **changes))


def run(job: Job, judge: Judge) -> Write:
    if job.team_id and not is_member(job.account_id, job.team_id):
        return partial(kinds[job.kind].give_up, job, LEFT_THE_TEAM)
    return kinds[job.kind].run(job, judge)


@transaction.atomic
def finish(job: Job, write: Write) -> None:
    kinds[job.kind].lock(job)
    if not _release(job, Job.State.DONE):
        return
    # The row's lock makes a removal wait for this write, so that nothing is written after one.
    if job.team_id and not team_ids(job.account_id).filter(team=job.team_id).select_for_update(no_key=True):
        kinds[job.kind].give_up(job, LEFT_THE_TEAM)
    else:
        write()


def take_another_turn(job: Job) -> None:
    """For the write of a job with several files: it goes back into the queue, behind other accounts' work."""
    Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED, attempts=0, due_at=Now())


def postpone(job: Job, until_job_id: int | None = None) -> None:
    """Put it back into the queue. The attempt does not count."""
    _release(job, Job.State.QUEUED, waits_for_id=until_job_id, attempts=F("attempts") - 1, due_at=Now())


def retry(job: Job, delay: timedelta = RETRY_DELAY) -> None:
    if job.attempts < MAX_ATTEMPTS:
        _release(job, Job.State.QUEUED, due_at=Now() + delay * job.attempts)
    else:
        logger.error("Gave up on %s after %d attempts", job, job.attempts)
        finish(job, partial(kinds[job.kind].give_up, job, SERVICE_FAILURE))


@transaction.atomic
def cancel(job: Job, why: Unjudged = CANCELLED_BY_SENDER) -> None:
    """End a queued or running job. Its worker notices that it has lost the lease, and stops Lean."""
    kinds[job.kind].lock(job)
    if not drop(Job.objects.filter(pk=job.pk)):
        raise AlreadyFinished
    kinds[job.kind].give_up(job, why)
    # Jobs that waited for it are ready now.
    _wake_on_commit(job.environment_id)


def drop(unwanted: QuerySet[Job]) -> int:
    """End those that are unfinished, record nothing, and tell how many. Hold their environment's lock."""
    return unwanted.exclude(state=Job.State.DONE).update(state=Job.State.DONE, lease=None)
