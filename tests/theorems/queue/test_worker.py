from tests.live import running
from tests.processes import eventually, is_alive
from tests.verdict_steps import finished, publish


def test_a_job_survives_its_worker_and_outlasts_its_lease():
    with running("--workers", "1", env={"PROVE2ME_JOB_LEASE_SECONDS": "2"}) as server:
        client = server.client()
        body = {"theorem_name": "t", "formal_statement": "theorem t : True := sorry", "natural_language_statement": "T"}
        theorem_id = publish(client, "/submit-problem", body)["theorem_id"]
        code = "#eval IO.sleep 5000\ntheorem solution : True := trivial"
        queued = client.post("/verify", json={"theorem_id": theorem_id, "code": code}).json()

        (lean,) = eventually(lambda: [each for each in server.processes() if each.name() == "lean"])
        next(each for each in lean.parents() if "worker" in each.cmdline()).kill()
        eventually(lambda: not is_alive(lean))

        assert finished(client, f"/submissions/{queued['submission_id']}?wait=60")["status"] == "ACCEPTED"
        assert server.log.count("has gone") == 1
