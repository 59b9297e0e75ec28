import logging
import time
from typing import Any

from django.db import DatabaseError, connection

from prove2me.commands import DataCommand
from theorems.queue import jobs

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 2


class Command(DataCommand):
    help = "Requeue the jobs of workers that have died, and wake workers for waiting jobs. `up` starts this itself."

    def handle(self, *args: Any, **options: Any) -> None:
        while True:
            try:
                jobs.sweep()
            except DatabaseError as error:
                logger.warning("Could not sweep: %s", error)
                connection.close()
            time.sleep(INTERVAL_SECONDS)
