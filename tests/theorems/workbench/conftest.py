import pytest


@pytest.fixture
def check(solver):
    """Call it with a body to get the finished check."""

    def check(**body):
        reply = solver.client.post("/check", body)
        assert (reply.status_code, reply.json().get("status")) == (202, "PENDING"), reply.json()
        solver.work()
        return solver.client.get(f"/checks/{reply.json()['id']}").json()

    return check
