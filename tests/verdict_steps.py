"""Takes the steps of a verdict case (verdicts/README.md) on a real server."""

import uuid


def finished(client, path):
    while (reply := client.get(path).raise_for_status().json())["status"] in ("PENDING", "COMPILING"):
        pass
    return reply


def publish(client, path, body):
    reply = client.post(path, json=body).raise_for_status().json()
    if reply.get("errors"):
        return {"status": "REFUSED", "error_message": reply["errors"][0]["reason"]}
    return finished(client, f"/publish-jobs/{reply.get('jobs', [reply])[0]['job_id']}?wait=60")


def perform(client, step, ids):
    match step:
        case {"problem": name, "statement": statement}:
            body = {"theorem_name": name, "formal_statement": statement, "natural_language_statement": name}
            job = publish(client, "/submit-problem", body | {"preamble": step.get("preamble")})
            ids[name] = job.get("theorem_id") or ids.get(name)
            return job
        case {"definition": name, "code": code}:
            return publish(client, "/submit-definition", {"definition_name": name, "definition": code})
        case {"status": name}:
            return client.get(f"/theorems/{ids[name]}").json()
        case {"submission": label}:
            return client.get(f"/submissions/{ids[label]}").json()
    kind = "prove" if "prove" in step else "disprove"
    form = {"theorem_id": ids[step[kind]], "proof_type": kind}
    queued = client.post("/verify", data=form, files={"file": step["code"].encode()}).raise_for_status().json()
    ids[step.get("label")] = queued["submission_id"]
    return finished(client, f"/verify?submission_id={queued['submission_id']}&wait=60")


def play(client, steps):
    suffix, ids = uuid.uuid4().hex[:8], {}
    for template in steps:
        step = {key: value.replace("§", suffix) if isinstance(value, str) else value for key, value in template.items()}
        reply = perform(client, step, ids)
        expected = step.get("expect", "PUBLISHED")
        assert reply["status"] in ([expected] if isinstance(expected, str) else expected), (step, reply)
        assert step.get("message", "") in reply.get("error_message", ""), (step, reply)
