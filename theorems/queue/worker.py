"""What a worker process does when it is woken."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

from django.db import close_old_connections, connection

from lean_worker import interruption, timing
from lean_worker.judge import Judge
from prove2me import logs
from prove2me.database.failures import Busy
from theorems.models import Environment, Job
from theorems.queue import heartbeat, jobs, step_times

logger = logging.getLogger(__name__)

# Also how long a cancelled job may go on running.
RENEW_SECONDS = 0.5

assignment: ContextVar[tuple[Environment, Judge]] = ContextVar("assignment")
"""The environment that this process works for, and its warm judge. `prove2me worker` sets it for the Celery task."""


class ToolchainMoved(Exception):
    """The environment has moved to another toolchain than the worker's."""


def drain(environment_id: int, judge: Judge, should_stop: Callable[[], bool] = lambda: False) -> None:
    while not should_stop() and (job := jobs.claim(environment_id)):
        with logs.about(job=job.pk, kind=job.kind, attempt=job.attempts):
            _attempt(job, judge)


def _attempt(job: Job, judge: Judge) -> None:
    def store() -> None:
        _require_current(job, judge)
        write()

    starts = judge.serve(str(job.account_id))
    try:
        _require_current(job, judge)
        with _while_leased(job), timing.measured() as seconds:
            write = jobs.run(job, judge)
            with timing.step("store"):
                jobs.finish(job, store)
    except ToolchainMoved:
        jobs.postpone(job)
        raise
    except jobs.MustWait as wait:
        jobs.postpone(job, wait.job_id)
    except jobs.Stale:
        logger.info("What %s read has been replaced or deleted, so it will be judged again", job)
        jobs.retry(job, timedelta(0))
    except interruption.Interrupted:
        logger.info("Stopped %s, which was cancelled or put back into the queue", job)
    except Busy:
        logger.warning("The result of %s waited too long for a lock, so it will be judged again", job)
        jobs.postpone(job)
    except Exception:
        logger.warning("Attempt %d at %s failed", job.attempts, job, exc_info=True)
        if not connection.in_atomic_block:
            close_old_connections()
        jobs.retry(job)
    else:
        times = {f"{step}_seconds": round(spent, 3) for step, spent in seconds.items()}
        with logs.about(start=" ".join(starts), **times):
            logger.info("Finished %s", job)
        step_times.observe(job.environment_id, seconds, starts)


@contextmanager
def _while_leased(job: Job) -> Iterator[None]:
    """Keep renewing the job's lease, and stop its sandboxes as soon as that is lost."""
    with interruption.interruptible() as stop:

        def renew() -> None:
            jobs.renew(job)
            if jobs.is_lost(job):
                stop.set()

        with heartbeat.beating(renew, RENEW_SECONDS):
            yield


def _require_current(job: Job, judge: Judge) -> None:
    if not Environment.objects.filter(pk=job.environment_id, lean_commit=judge.installation.toolchain.commit).exists():
        raise ToolchainMoved
