import logging
import time
from typing import Any

from django.db import DatabaseError, connection

from prove2me.commands import DataCommand
from theorems.queue import sweeper
from theorems.workbench import checking

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 2


class Command(DataCommand):
    help = "Requeue dead workers' jobs, share workers between accounts, and wake idle ones. `up` starts this itself."

    def handle(self, *args: Any, **options: Any) -> None:
        while True:
            try:
                sweeper.sweep()
                checking.forget_old()
            except DatabaseError as error:
                logger.warning("Could not sweep: %s", error)
                connection.close()
            time.sleep(INTERVAL_SECONDS)
