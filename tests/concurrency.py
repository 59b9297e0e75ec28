import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from django.db import connection, transaction

from tests.processes import eventually


def at_once(*actions):
    """Run each on its own thread and connection, starting together. The test needs `transaction=True`."""
    barrier = threading.Barrier(len(actions))

    def run(action):
        try:
            connection.ensure_connection()
            barrier.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


@contextmanager
def held_elsewhere(take_lock):
    """For the length of the block, another transaction holds what `take_lock` takes."""
    taken, finished = threading.Event(), threading.Event()

    def hold():
        with closing(connection), transaction.atomic():
            take_lock()
            taken.set()
            finished.wait()

    thread = threading.Thread(target=hold)
    thread.start()
    try:
        assert taken.wait(60)
        yield
    finally:
        finished.set()
        thread.join()


def in_line(take_lock, *actions):
    """Start each action once the one before it waits for a lock, behind `take_lock`. Then let them all go."""

    def run(action):
        with closing(connection):
            return action()

    def waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    with ThreadPoolExecutor(len(actions)) as pool:
        with held_elsewhere(take_lock):
            started = []
            for action in actions:
                started.append(pool.submit(run, action))
                eventually(lambda: waiting() == len(started), 30)
        return [each.result() for each in started]
