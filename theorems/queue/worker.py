"""What a worker process does when it is woken."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial

from django.conf import settings
from django.db import close_old_connections, connection

from lean_worker import timing
from lean_worker.judge import Judge
from prove2me import logs
from theorems.locks import lock_environment
from theorems.models import Environment, Job
from theorems.queue import heartbeat, jobs, step_times

logger = logging.getLogger(__name__)

assignment: ContextVar[tuple[Environment, Judge]] = ContextVar("assignment")
"""The environment that this process works for, and its warm judge. `prove2me worker` sets it for the Celery task."""


class Outdated(Exception):
    """The environment has moved to another toolchain than the worker's."""


def drain(environment_id: int, judge: Judge, should_stop: Callable[[], bool] = lambda: False) -> None:
    while not should_stop() and (job := jobs.claim(environment_id)):
        with logs.about(job=job.pk, kind=job.kind, attempt=job.attempts):
            _attempt(job, judge)


def _attempt(job: Job, judge: Judge) -> None:
    def store() -> None:
        lock_environment(job.environment_id)
        _require_current(job, judge)
        write()

    try:
        _require_current(job, judge)
        # The lease is short, so that a dead worker's job soon moves on, however long a live one takes.
        with heartbeat.beating(partial(jobs.renew, job), settings.JOB_LEASE_SECONDS / 4), timing.measured() as seconds:
            write = jobs.kinds[job.kind].run(job, judge)
            with timing.step("store"):
                jobs.finish(job, store)
    except Outdated:
        jobs.postpone(job, None)
        raise
    except jobs.MustWait as wait:
        jobs.postpone(job, wait.job_id)
    except Exception:
        logger.warning("Attempt %d at %s failed", job.attempts, job, exc_info=True)
        if not connection.in_atomic_block:
            close_old_connections()
        jobs.retry(job)
    else:
        with logs.about(**{f"{step}_seconds": round(spent, 3) for step, spent in seconds.items()}):
            logger.info("Finished %s", job)
        step_times.observe(job.environment_id, seconds)


def _require_current(job: Job, judge: Judge) -> None:
    if not Environment.objects.filter(pk=job.environment_id, lean_commit=judge.installation.toolchain.commit).exists():
        raise Outdated
