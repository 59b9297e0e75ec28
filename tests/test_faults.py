"""Breaks each part of a real server while it judges. `--in-flight 200` gives the full size."""

import itertools
import shutil
import signal
from contextlib import suppress

import httpx
import psutil
import psycopg
from redis import Redis

from prove2me import home
from tests.live import running
from tests.processes import eventually, is_compiling
from tests.verdict_steps import perform

HEADER = "import Definitions.Def_one\n"
COUNTS = ("trust", "num_solved_prob", "num_submitted_prob")


def insist(client, method, path, **options):
    """As a client does: ask again until the server answers."""

    def answer():
        with suppress(httpx.TransportError):
            reply = client.request(method, path, **options)
            return reply.status_code < 500 and reply.raise_for_status().json()

    return eventually(answer)


def named(server, wanted):
    found = []
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            if wanted(process):
                found.append(process)
    return found


def with_argument(server, word):
    return named(server, lambda process: word in process.cmdline())


def sql(server, query):
    with psycopg.connect(host=str(home.socket_folder(server.home)), user="prove2me", dbname="postgres") as connection:
        connection.execute(query)


def kill_a_worker(server, worker):
    worker.kill()


def kill_the_checkers(server, worker):
    for checker in eventually(lambda: named(server, lambda each: each.name() == "judge" and "check" in each.cmdline())):
        checker.kill()


def kill_the_web_server(server, worker):
    (web,) = with_argument(server, "prove2me.site.server.web")
    web.kill()


def empty_redis(server, worker):
    Redis(unix_socket_path=str(home.socket_folder(server.home) / "redis.sock")).flushall()


def restart_postgresql(server, worker):
    """With no checkpoint, so that it has to recover as after a crash."""
    (postgres,) = named(server, lambda each: each.name() == "postgres" and "-D" in each.cmdline())
    postgres.send_signal(signal.SIGQUIT)


def delete_compiled_modules(server, worker):
    sql(server, "DELETE FROM theorems_compiledmodule")
    shutil.rmtree(server.home / "cache", ignore_errors=True)


FAULTS = [
    kill_a_worker,
    kill_the_checkers,
    kill_the_web_server,
    empty_redis,
    restart_postgresql,
    delete_compiled_modules,
]


class Workload:
    """A chain of reductions that ends in a proof, a reduction to an open theorem, a disproof, and wrong attempts."""

    def __init__(self, server, links):
        self.captain, self.solvers = server.client(), [server.client() for _ in range(3)]
        self.ids, self.expected = {}, {}
        chain = [f"link{number}" for number in range(links)]
        claims = dict.fromkeys([*chain, "hard", "harder"], "one = 1") | {"wrong": "one = 2"}
        self.statuses = dict.fromkeys(chain, "Proved") | {"hard": "Open", "harder": "Open", "wrong": "Disproved"}
        perform(self.captain, {"definition": "one", "code": "def one := 1"}, self.ids)
        for name, claim in claims.items():
            statement = f"theorem {name} : {claim} := sorry"
            perform(self.captain, {"problem": name, "statement": statement, "preamble": HEADER}, self.ids)

        def reduction(premise):
            return f"import Theorems.Thm_{premise}\ntheorem solution : one = 1 := {premise}"

        cases = [(name, "prove", reduction(premise), "ACCEPTED") for name, premise in itertools.pairwise(chain)] + [
            ("harder", "prove", reduction("hard"), "SKETCH_ACCEPTED"),
            ("hard", "prove", "theorem solution : one = 1 := nonsense", "CE"),
            ("hard", "prove", "theorem solution : one = 1 := sorry", "SORRY"),
            ("wrong", "prove", "theorem solution : one = 1 := rfl", "WA"),
            ("wrong", "disprove", "theorem solution : ¬ one = 2 := by decide", "ACCEPTED"),
            (chain[-1], "prove", "theorem solution : one = 1 := rfl", "ACCEPTED"),
        ]
        self.cases = itertools.cycle(cases)

    def send(self):
        name, proof_type, code, verdict = next(self.cases)
        number = len(self.expected)
        body = {"theorem_id": self.ids[name], "proof_type": proof_type, "code": f"{HEADER}{code} -- {number}"}
        self.expected[insist(self.solvers[number % 3], "POST", "/verify", json=body)["submission_id"]] = verdict

    def total(self, key):
        return sum(insist(solver, "GET", "/submissions")["stats"][key] for solver in self.solvers)

    def counts(self):
        profiles = [insist(client, "GET", "/me") for client in (self.captain, *self.solvers)]
        return [[profile[key] for key in COUNTS] for profile in profiles]


def busy_worker(server, workload):
    """The queue is topped up, so that every fault meets work."""
    if not workload.total("pending"):
        workload.send()
    return compiling_worker(server)


def compiling_worker(server):
    for lean in named(server, is_compiling):
        with suppress(psutil.NoSuchProcess):
            return next((each for each in lean.parents() if "worker" in each.cmdline()), None)
    return None


def test_every_acknowledged_submission_gets_one_right_verdict(request):
    in_flight = request.config.getoption("--in-flight")
    with running(env={"PROVE2ME_JOB_LEASE_SECONDS": "4"}) as server:
        workload = Workload(server, links=max(2, in_flight // 10))
        workers = with_argument(server, "worker")
        for worker in workers:
            worker.suspend()
        for _ in range(in_flight):
            workload.send()
        assert workload.total("pending") == in_flight
        for worker in workers:
            worker.resume()

        for fault in FAULTS * max(1, in_flight // 100):
            fault(server, eventually(lambda: busy_worker(server, workload)))
            workload.send()
            pending = workload.total("pending")
            eventually(lambda pending=pending: workload.total("pending") < max(pending, 1))

        verdicts = {}
        for submission_id in workload.expected:
            path = f"/submissions/{submission_id}"
            eventually(lambda path=path: insist(workload.captain, "GET", f"{path}?wait=60")["status"] != "PENDING", 600)
        for submission_id in workload.expected:
            history = insist(workload.captain, "GET", f"/submissions/{submission_id}/verdicts")["verdicts"]
            assert [each["event"] for each in history] in (["judged"], ["closed", "judged"])
            verdicts[submission_id] = insist(workload.captain, "GET", f"/submissions/{submission_id}")["status"]
        assert verdicts == workload.expected, server.log
        assert workload.total("total") == len(workload.expected)

        statuses = {name: insist(workload.captain, "GET", f"/theorems/{pk}") for name, pk in workload.ids.items()}
        assert {name: theorem["status"] for name, theorem in statuses.items()} == workload.statuses
        counts = workload.counts()
        assert sum(trust for trust, *_ in counts) == sum(status != "Open" for status in workload.statuses.values())
        server.run("recount")
        assert workload.counts() == counts
