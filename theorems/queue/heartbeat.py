"""A thread that keeps telling the database that this process is alive, while the main thread waits for Lean."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import copy_context

from django.db import Error, connection

logger = logging.getLogger(__name__)


@contextmanager
def beating(beat: Callable[[], None], seconds: float) -> Iterator[None]:
    """Call `beat` that often for the length of the block. A block that ends before the first beat costs no query."""
    finished = threading.Event()

    def keep_beating() -> None:
        with closing(connection):
            while not finished.wait(seconds):
                try:
                    beat()
                except Error as error:
                    logger.warning("Could not report that this worker is alive: %s", error)
                    connection.close()

    thread = threading.Thread(target=copy_context().run, args=[keep_beating], daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
