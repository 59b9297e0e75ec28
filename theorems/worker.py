"""What a worker process does when it is woken."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, close_old_connections, connection

from lean_worker.judge import Judge
from theorems import jobs
from theorems.models import Job

logger = logging.getLogger(__name__)


def drain(environment_id: int, judge: Judge, should_stop: Callable[[], bool] = lambda: False) -> None:
    while not should_stop() and (job := jobs.claim(environment_id)):
        try:
            with _renewing(job):
                jobs.finish(job, jobs.kinds[job.kind].run(job, judge))
        except jobs.MustWait as wait:
            jobs.postpone(job, wait.job_id)
        except Exception:
            logger.warning("Attempt %d at %s failed", job.attempts, job, exc_info=True)
            if not connection.in_atomic_block:
                close_old_connections()
            jobs.retry(job)


@contextmanager
def _renewing(job: Job) -> Iterator[None]:
    """Keeps the lease short, so that a dead worker's job soon moves on, however long a live one takes."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(settings.JOB_LEASE_SECONDS / 4):
            try:
                jobs.renew(job)
            except DatabaseError as error:
                logger.warning("Could not renew the lease of %s: %s", job, error)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
