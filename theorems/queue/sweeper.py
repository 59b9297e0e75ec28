"""What keeps the queue moving when workers die, wake-ups are lost, or one account holds the workers."""

import logging
import uuid
from collections import defaultdict
from datetime import timedelta

from django.db.models.functions import Now
from redis import RedisError

from prove2me import logs, redis
from theorems.models import Job
from theorems.queue import jobs, presence

logger = logging.getLogger(__name__)

PATIENCE = timedelta(seconds=2)
"""A job is stopped for another only once it has run, and the other has waited, this long."""


def sweep() -> None:
    _take_back_expired()
    for environment_id in jobs.ready().values_list("environment_id", flat=True).distinct():
        _share_workers(environment_id)
        if not _is_being_woken(environment_id):
            jobs.wake(environment_id)


def _take_back_expired() -> None:
    expired = Job.objects.filter(state=Job.State.RUNNING, due_at__lt=Now())
    for job in expired.all():
        # Its worker may have renewed the lease since it was read.
        still_expired, job.lease = expired.filter(pk=job.pk, lease=job.lease), uuid.uuid4()
        if still_expired.update(lease=job.lease):
            with logs.about(job=job.pk, kind=job.kind):
                logger.warning("The worker of %s has gone", job)
                jobs.retry(job)


def _share_workers(environment_id: int) -> None:
    """Free a worker for an account that has none, if another account has several. Background work counts as one.

    Say Ada's long proofs fill both workers, and Bob sends one. Her newer job goes back into the queue, and his takes
    its worker. Her older job is never stopped, so she always gets on.
    """
    running = Job.objects.filter(environment_id=environment_id, state=Job.State.RUNNING)
    held: dict[uuid.UUID | None, list[Job]] = defaultdict(list)
    for job in running.order_by("served_at"):
        held[job.account_id if job.priority >= 0 else None].append(job)
    most: list[Job] = max(held.values(), key=len, default=[])
    if len(most) < 2 or running.count() < presence.workers().filter(environment_id=environment_id).count():
        return
    waiting = jobs.ready().filter(environment_id=environment_id, priority__gte=0, due_at__lt=Now() - PATIENCE)
    newest = most[-1]
    is_long = running.filter(pk=newest.pk, served_at__lt=Now() - PATIENCE).exists()
    if is_long and waiting.exclude(account__in=list(filter(None, held))).exists():
        logger.info("Putting %s back into the queue, so that another account gets a worker", newest)
        jobs.postpone(newest)


def _is_being_woken(environment_id: int) -> bool:
    """Wake-ups would otherwise pile up for as long as an environment has no idle worker."""
    try:
        return bool(redis.client().exists(jobs.queue_name(environment_id)))
    except RedisError:
        return False
