from tests.live import running
from tests.processes import eventually, is_alive, is_compiling
from tests.verdict_steps import finished, publish


def test_a_job_survives_its_worker_and_outlasts_its_lease():
    with running("--workers", "1", env={"PROVE2ME_JOB_LEASE_SECONDS": "2"}) as server:
        client = server.client()
        body = {"theorem_name": "t", "formal_statement": "theorem t : True := sorry", "natural_language_statement": "T"}
        theorem_id = publish(client, "/submit-problem", body)["theorem_id"]
        code = "#eval IO.sleep 5000\ntheorem solution : True := trivial"
        queued = client.post("/verify", json={"theorem_id": theorem_id, "code": code}).json()

        (lean,) = eventually(lambda: [each for each in server.processes() if is_compiling(each)])
        next(each for each in lean.parents() if "worker" in each.cmdline()).kill()
        eventually(lambda: not is_alive(lean))

        assert finished(client, f"/submissions/{queued['submission_id']}?wait=60")["status"] == "ACCEPTED"
        assert server.log.count("has gone") == 1
        eventually(lambda: server.log.count("Finished job") == 2, 30)


def test_one_account_s_long_jobs_make_room_and_can_be_cancelled():
    with running("--workers", "2") as server:
        hog, other = server.client(), server.client()
        body = {"theorem_name": "t", "formal_statement": "theorem t : True := sorry", "natural_language_statement": "T"}
        theorem_id = publish(hog, "/submit-problem", body)["theorem_id"]

        def send(client, first_line):
            code = f"{first_line}\ntheorem solution : True := trivial"
            reply = client.post("/verify", json={"theorem_id": theorem_id, "code": code}).json()
            return f"/submissions/{reply['submission_id']}"

        def wait_until_both_run():
            eventually(lambda: all(hog.get(path).json()["queue_position"] == 0 for path in endless))

        endless = [send(hog, f"#eval IO.sleep {milliseconds}") for milliseconds in (280_000, 290_000)]
        wait_until_both_run()
        assert finished(other, f"{send(other, '')}?wait=60")["status"] == "ACCEPTED"
        wait_until_both_run()
        assert [hog.delete(path).json()["error_code"] for path in endless] == ["cancelled"] * 2
        eventually(lambda: server.log.count("Stopped job") == 3, 30)
        assert finished(hog, f"{send(hog, '')}?wait=60")["status"] == "ACCEPTED"
