"""Two web processes act as one server."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from tests.live import running
from tests.processes import eventually

ENV = {"PROVE2ME_WEB_PROCESSES": "2", "PROVE2ME_RATE_LOGIN_PER_EMAIL": "3/3600", "PROVE2ME_METRICS_TOKEN": "token"}


@pytest.fixture(scope="module")
def server():
    with running("--workers", "1", env=ENV) as server:
        yield server


@contextmanager
def only(server, number):
    """The other process is paused, so that this one takes every new connection."""
    webs = sorted(
        (each for each in server.processes() if "prove2me.site.server.web" in each.cmdline()), key=lambda each: each.pid
    )
    assert len(webs) == 2
    webs[1 - number].send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        webs[1 - number].send_signal(signal.SIGCONT)


def connections(server, headers=None):
    """One client for each process, whose connection stays with it."""
    clients = []
    for number in (0, 1):
        with only(server, number):
            clients.append(httpx.Client(base_url=server.url, headers=headers, timeout=90, trust_env=False))
            clients[-1].get("/api/v1/health").raise_for_status()
    return clients


@pytest.fixture(scope="module")
def token(server):
    connections(server)  # both have started
    return {"Authorization": server.client(agent=True).headers["Authorization"]}


def test_a_rate_limit_counts_both(server, token):
    guess = {"email": "nobody@example.org", "password": "wrong"}
    statuses = [client.post("/api/v1/login", json=guess).status_code for client in connections(server) * 2]
    assert statuses == [401, 401, 401, 429]


def test_both_answer_clients_that_wait_and_report_the_same_metrics(server, token):
    one, other = connections(server, token)
    problem = {
        "theorem_name": "t",
        "formal_statement": "theorem t : True := by sorry",
        "natural_language_statement": "T",
    }
    (job,) = one.post("/api/v1/submit-problem", json=problem).json()["jobs"]
    with ThreadPoolExecutor() as pool:
        waits = pool.map(lambda client: client.get(f"/api/v1/publish-jobs/{job['job_id']}?wait=60"), (one, other))
        assert [reply.json()["status"] for reply in waits] == ["PUBLISHED"] * 2

    def starts(client):
        text = client.get("/metrics", headers={"Authorization": "Bearer token"}).text
        return [line for line in text.splitlines() if line.startswith("prove2me_starts_total")]

    assert eventually(lambda: starts(one)) == starts(other)


def test_mcp_needs_no_session_with_either(server, token):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    key = {"Authorization": f"Bearer {server.client().post('/agent/api-key').json()['api_key']}"}
    clients = connections(server, key | {"Accept": "application/json, text/event-stream"})
    first, second = (client.post("/mcp", json=request).raise_for_status().json()["result"] for client in clients)
    assert first["tools"]
    assert first == second
