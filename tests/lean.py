"""The real judge in this process: real Lean and real sandboxes, with the test in the worker's place."""

import uuid
from contextlib import closing

import pytest

from theorems.environments import judges, registry
from theorems.queue import worker


@pytest.fixture(autouse=True)
def testserver_is_loopback(monkeypatch):
    """Django adds this name to ALLOWED_HOSTS in tests, and the starter Lean may judge on loopback only."""
    is_loopback = judges._is_loopback
    monkeypatch.setattr(judges, "_is_loopback", lambda host: host == "testserver" or is_loopback(host))


@pytest.fixture(scope="session")
def installation():
    return judges.installation(registry.starter())


@pytest.fixture(scope="session")
def judge():
    with closing(judges.judge_for(registry.starter())) as judge:
        yield judge


@pytest.fixture
def starter(db):
    environment = registry.starter()
    environment.save()
    registry.make_default(environment)
    return environment


@pytest.fixture
def work(starter, judge):
    """Call it to run every job that is ready."""
    return lambda: worker.drain(starter.pk, judge)


class Solver:
    """An account that sends Lean through the API and gets the finished job or submission back."""

    def __init__(self, client, work):
        self.client, self.work = client, work

    def pose(self, name, claim, **fields):
        """Publish `theorem NAME CLAIM := by sorry`."""
        body = {"theorem_name": name, "formal_statement": f"theorem {name} {claim} := by sorry"}
        reply = self.client.post("/submit-problem", body | {"natural_language_statement": name} | fields).json()
        assert reply.get("jobs"), reply
        return self._finished(f"/publish-jobs/{reply['jobs'][0]['job_id']}")

    def define(self, name, code, **fields):
        reply = self.client.post("/submit-definition", {"definition_name": name, "definition": code} | fields).json()
        return self._finished(f"/publish-jobs/{reply['job_id']}")

    def prove(self, published, code, **fields):
        reply = self.client.post("/verify", {"theorem_id": published["theorem_id"], "code": code} | fields).json()
        assert "submission_id" in reply, reply
        return self._finished(f"/submissions/{reply['submission_id']}")

    def _finished(self, path):
        self.work()
        return self.client.get(path).json()


@pytest.fixture
def solver(api, user, work):
    return Solver(api(user), work)


def unique(stem):
    return f"{stem}{uuid.uuid4().hex[:8]}"
