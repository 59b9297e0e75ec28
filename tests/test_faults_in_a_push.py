"""Kills the real client and real workers in the middle of a push."""

import os
import subprocess

from tests.live import running
from tests.processes import eventually, is_alive
from tests.projects.factories import TOML
from tests.test_faults import compiling_worker, with_argument
from tests.theorems.projects import write

FILES, THEOREMS = 6, 3


def chain(number):
    """Its theorems rest on the previous file's. The first does not, so some are proved whichever turn is lost."""
    header = f"import Demo.F{number - 1}\n" if number else "def one := 1\n"
    proofs = [f"t{number - 1}_{each}" if number and each else "by decide" for each in range(THEOREMS)]
    return header + "".join(f"theorem t{number}_{n} : one < {n + 2} := {proof}\n" for n, proof in enumerate(proofs))


def kill(worker):
    worker.kill()
    eventually(lambda: not is_alive(worker))


def kill_worker_once(server, has_come_far_enough):
    """It stands still while we look, or it could finish the push between two looks."""

    def look():
        worker.suspend()
        return has_come_far_enough() or worker.resume()

    (worker,) = eventually(lambda: with_argument(server, "worker"))
    eventually(look, 600)
    kill(worker)


def test_a_push_goes_on_and_stores_everything_once(tmp_path):
    sources = {f"Demo/F{number}.lean": chain(number) for number in range(FILES)}
    write(tmp_path, sources | {"lakefile.toml": TOML, "Demo.lean": f"import Demo.F{FILES - 1}\n"})
    with running("--workers", "1", env={"PROVE2ME_JOB_LEASE_SECONDS": "4"}) as server:
        api = server.client()
        env = os.environ | {"PROVE2ME_API_KEY": api.post("/agent/api-key").json()["api_key"]}
        command = [*server.command, "push", tmp_path, "--server", server.url]

        def project():
            listed = api.get("/projects").json()["projects"]
            return api.get(f"/projects/{listed[0]['id']}").json() if listed else {}

        with subprocess.Popen(command, env=env) as client:
            push_id = eventually(lambda: project().get("later_push"))["id"]
            client.kill()
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as again:
            kill(eventually(lambda: compiling_worker(server)))
            for status in ("open", "proved"):
                kill_worker_once(server, lambda status=status: project()["counts"][status])
                assert api.get(f"/pushes/{push_id}").json()["status"] == "PENDING"
            said, _ = again.communicate(timeout=600)

        count = FILES * THEOREMS
        assert (again.returncode, project()["last_push"]["id"]) == (0, push_id), server.log
        assert f"Pushed: {count + 1} new. Now {count} proved, 0 open." in said
        stats = api.get("/submissions").json()["stats"]
        assert (stats["total"], stats["pending"]) == (count, 0)
