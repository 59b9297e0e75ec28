"""What one client feels of the others, and what a long day leaves in memory."""

import resource
import socket
import statistics
import subprocess
import time
from contextlib import ExitStack
from datetime import datetime
from urllib.parse import urlsplit

from tests.benchmarks.measuring import Figure, benchmark, milliseconds
from tests.benchmarks.provers import Solver, proof, server

QUEUED = 100
WAITERS = 1000
VIEWS = 20
FORMULAS = r"""
from tests.missions.factories import make_mission

for size in (5_000, 50_000):
    mission = make_mission(name=f"50 milestones of {size} characters")
    for step in range(50):
        text = "".join(rf"$x_{{{n}}}^{{{step}}}+\frac1n$ " for n in range(size))[:size]
        mission.milestones.create(creator=mission.captain, title="Step", description=text, sort_order=step)
"""


@benchmark
def fairness(options):
    with server(workers=1) as live:
        solver, crowd = Solver(live), Solver(live)
        solver.make_ready(proof("import Lean"))
        idle, busy, overtaken = [], [], []
        for _ in range(2):
            idle += [milliseconds(solver.prove, proof("import Lean")) for _ in range(options.rounds // 2)]
            queued = [crowd.upload(proof("import Lean")) for _ in range(QUEUED + options.rounds)]
            own = []
            busy += [
                milliseconds(lambda own=own: own.append(solver.prove(proof("import Lean"))))
                for _ in range(options.rounds // 2)
            ]
            judged = [_time(crowd.accepted(each), "accepted_at") for each in queued]
            overtaken += [
                sum(_time(one, "created_at") < at < _time(one, "accepted_at") for at in judged) for one in own
            ]
    yield Figure(f"verdict while another account has {QUEUED} queued", *map(statistics.median, (busy, idle)), "2")
    yield Figure("the most jobs that it waited for", max(overtaken), target="1", unit="jobs")


def _time(submission, field):
    return datetime.fromisoformat(submission[field])


def waiting_request(live, solver):
    """For a verdict that outlasts the benchmark."""
    submission_id = solver.upload(proof("#eval IO.sleep 280000"))
    return (
        f"GET /api/v1/submissions/{submission_id}?wait=60 HTTP/1.1\r\nHost: {urlsplit(live.url).netloc}\r\n"
        f"Authorization: {solver.client.headers['Authorization']}\r\n\r\n"
    ).encode()


@benchmark
def waiters(options):
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with server(workers=1) as live:
        solver = Solver(live)
        request, address = waiting_request(live, solver), urlsplit(live.url)

        def reads(seconds):
            end, times = time.monotonic() + seconds, []
            while time.monotonic() < end:
                times.append(
                    milliseconds(lambda: solver.client.get(f"/theorems/{solver.theorem_id}").raise_for_status())
                )
            return times

        alone, crowded = [], []
        for _ in range(2):
            alone += reads(10)
            with ExitStack() as connections:
                for _ in range(WAITERS):
                    connection = connections.enter_context(socket.create_connection((address.hostname, address.port)))
                    connection.sendall(request)
                    time.sleep(0.02)
                crowded += reads(20)
            time.sleep(2)
    yield Figure(f"a read while {WAITERS:,} clients wait, mean", *map(statistics.mean, (crowded, alone)), "1.5")


@benchmark
def page_views(options):
    with server(workers=1) as live:
        solver = Solver(live)
        live.run("shell", "--command", FORMULAS)

        def me():
            time.sleep(0.02)
            return milliseconds(lambda: solver.client.get("/me").raise_for_status())

        def during_views(page):
            """The views come from another process, so that reading them does not slow the client of /me."""
            at_once = ["--parallel", "--parallel-immediate", *["--output", "/dev/null", page] * VIEWS]
            with subprocess.Popen(["curl", "--no-progress-meter", "--fail", "--noproxy", "*", *at_once]) as views:
                times = [me()]
                while views.poll() is None:
                    times.append(me())
            assert views.returncode == 0
            return times

        def alone():
            return [me() for _ in range(2 * options.rounds)]

        for mission in solver.client.get("/missions").json()["missions"]:
            page = f"{live.url}/missions/{mission['id']}"
            for when, rounds in (("for the first time", 1), ("again", options.rounds)):
                idle = alone()
                busy = [each for _ in range(rounds) for each in during_views(page)]
                what = f"GET /me beside {VIEWS} views of {mission['name']}, {when}"
                yield Figure(f"{what}, median", *map(statistics.median, (busy, idle + alone())), "5")
                yield Figure(f"{what}, slowest", max(busy))


@benchmark
def memory(options):
    with server(workers=1) as live:
        solver, after = Solver(live), {}
        for done in range(100, 2001, 100):
            for submission_id in [solver.upload(proof("")) for _ in range(100)]:
                solver.accepted(submission_id)
            after[done] = [_anonymous_megabytes(live, word) for word in ("prove2me.site.server.web", "worker")]
    for what, late, early in zip(("web", "a worker with its checker"), after[2000], after[200], strict=True):
        yield Figure(f"memory of {what} after 2,000 jobs, and after 200", late, early, "1.2", "MB")


def _anonymous_megabytes(live, word):
    """Mapped files are left out: the page cache shares them, and takes them back."""
    (process,) = [each for each in live.processes() if word in each.cmdline()]
    family = [each.memory_info() for each in (process, *process.children(recursive=True))]
    return sum(each.rss - each.shared for each in family) / 1e6
