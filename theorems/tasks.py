"""The one Celery task. Its message carries no work: it only tells a worker to look at the queue in PostgreSQL."""

import logging
import signal

from celery import shared_task
from celery.worker import state
from django.db import InterfaceError, OperationalError, connection

from theorems.queue import jobs, worker

logger = logging.getLogger(__name__)


@shared_task(name=jobs.WORK_TASK)
def work() -> None:
    """Run the ready jobs of this worker's environment. Only a process started by `prove2me worker` has a judge."""
    environment, judge = worker.assignment.get()
    try:
        worker.drain(environment.pk, judge, should_stop=lambda: state.should_stop is not None)
    except worker.ToolchainMoved:
        logger.warning("%s has moved to another toolchain, so this worker stops", environment)
        signal.raise_signal(signal.SIGTERM)
    except (OperationalError, InterfaceError) as error:
        logger.warning("Lost the database; the sweeper will wake this worker again: %s", error)
        connection.close()
