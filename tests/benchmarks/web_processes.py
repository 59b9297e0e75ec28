"""Reads per second with one web process and with two."""

import resource
import socket
import statistics
import subprocess
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.benchmarks.crowds import WAITERS, waiting_request
from tests.benchmarks.measuring import Figure, benchmark
from tests.benchmarks.provers import Solver
from tests.live import running

READS = 600
AT_ONCE = 16


@benchmark
def web_processes(options):
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with ExitStack() as stack:
        servers = [stack.enter_context(running("--workers", "1", env={"PROVE2ME_WEB_PROCESSES": n})) for n in "21"]
        pairs = [(live, Solver(live)) for live in servers]

        requests = [waiting_request(*pair) for pair in pairs]

        def measure(live, solver, request, waiters):
            address = urlsplit(live.url)
            with ExitStack() as connections:
                for _ in range(waiters):
                    connections.enter_context(socket.create_connection((address.hostname, address.port))).sendall(
                        request
                    )
                _reads_per_second(live, solver, 2 * AT_ONCE)  # these queue behind the waiting clients' first looks
                return _reads_per_second(live, solver, READS)

        def in_turns(waiters):
            turns = [
                [measure(*pair, request, waiters) for pair, request in zip(pairs, requests, strict=True)]
                for _ in range(3)
            ]
            return map(statistics.median, zip(*turns, strict=True))

        yield Figure("reads with two web processes, and with one", *in_turns(0), unit="a second")
        yield Figure(f"the same while {WAITERS:,} clients wait", *in_turns(WAITERS), unit="a second")


def _reads_per_second(live, solver, reads):
    """From curl, which takes less of the machine than a client in Python."""
    url = f"{live.url}/api/v1/theorems/{solver.theorem_id}#[1-{reads}]"
    options = [
        "--no-progress-meter",
        "--noproxy",
        "*",
        "--parallel",
        "--parallel-immediate",
        "--parallel-max",
        str(AT_ONCE),
    ]
    options += ["--header", f"Authorization: {solver.client.headers['Authorization']}"]
    started = time.perf_counter()
    replies = subprocess.check_output(["curl", *options, "--write-out", "<status %{http_code}>", url])
    assert replies.count(b"<status 200>") == reads
    return reads / (time.perf_counter() - started)
