import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection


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
