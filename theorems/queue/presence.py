"""Which environments have a worker at the moment."""

import os
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet
from django.db.models.functions import Now

from theorems.models import Worker
from theorems.queue import heartbeat

NO_WORKER = (
    "No worker is running for this environment at the moment. The work is kept and is judged as soon as one starts, "
    "so do not send it again; if this lasts, tell the server's operator."
)


def workers() -> QuerySet[Worker]:
    return Worker.objects.filter(expires_at__gt=Now())


def on_this_host() -> bool:
    return workers().filter(name__startswith=f"{socket.gethostname()}:").exists()


def warning(environment_id: int) -> dict[str, Any]:
    """What a reply about unfinished work should add."""
    return {} if workers().filter(environment_id=environment_id).exists() else {"warning": NO_WORKER}


@contextmanager
def announced(environment_id: int) -> Iterator[None]:
    """Count this process as a worker for the length of the block."""
    worker = Worker(id=uuid.uuid4(), environment_id=environment_id, name=f"{socket.gethostname()}:{os.getpid()}")

    def renew() -> None:
        worker.expires_at = Now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
        worker.save()

    Worker.objects.filter(expires_at__lt=Now()).delete()
    renew()
    try:
        with heartbeat.beating(renew, settings.JOB_LEASE_SECONDS / 4):
            yield
    finally:
        with suppress(DatabaseError):  # the row then expires
            worker.delete()
