"""A real `prove2me up`, on a free loopback port and a data folder of its own."""

import atexit
import os
import re
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import httpx
import pytest

from prove2me.runtime import linux
from prove2me.runtime.supervisor import python_module
from tests import contract
from tests.factories import PASSWORD
from tests.processes import eventually, processes_of

# A first start downloads Lean and builds the checker.
START_SECONDS = 900


class Live:
    def __init__(self, home, env=None, command=None):
        self.command = command or python_module("prove2me")
        self.home = Path(home)
        self.env = os.environ | {"DJANGO_SETTINGS_MODULE": "prove2me.settings", "PROVE2ME_HOME": str(home)}
        self.env |= env or {}
        self.process = self.url = self.output = None

    def start(self, *arguments):
        self.output = tempfile.NamedTemporaryFile(prefix="prove2me-up-")  # noqa: SIM115
        # It ends with this process, so that a test run that is killed leaves no server.
        self.process = subprocess.Popen(
            [*self.command, "up", "--port", "0", *arguments],
            env=self.env,
            stdout=self.output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=partial(linux.end_with_parent, os.getpid(), signal.SIGTERM),
        )
        self.url = eventually(self._printed_url, START_SECONDS)

    def _printed_url(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"is running at (\S+),", self.log)
        return found and found[1]

    def stop(self, how=signal.SIGINT):
        """Signal `up` as a terminal would, and return its exit status."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        return self.process.wait(120)

    @property
    def log(self):
        return Path(self.output.name).read_text()

    def processes(self):
        return processes_of(self.home)

    def run(self, *arguments, check=True, wrapper=(), timeout=START_SECONDS):
        """Run `prove2me ARGUMENTS` on the same data folder."""
        command = [*wrapper, *self.command, *map(str, arguments)]
        result = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=timeout)
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def anonymous(self):
        """An httpx client whose paths are relative to /api/v1."""
        hooks = {"response": [contract.check_live]}
        return httpx.Client(base_url=f"{self.url}/api/v1", timeout=90, trust_env=False, event_hooks=hooks)

    def client(self, *flags, agent=False):
        """The same, logged in to a new account. `flags` go to `createuser`."""
        email = f"{uuid.uuid4().hex}@example.org"
        self.run("createuser", email, "--password", PASSWORD, *flags)
        client = self.log_in(email)
        if agent:
            _authorize(client, "/agent/refresh", client.post("/agent/api-key").json())
        return client

    def log_in(self, email):
        client = self.anonymous()
        _authorize(client, "/login", {"email": email, "password": PASSWORD})
        return client


def _authorize(client, path, body):
    client.headers["Authorization"] = f"Bearer {client.post(path, json=body).raise_for_status().json()['access_token']}"


@cache
def _migrated_cluster():
    """Copying PostgreSQL's folder is much quicker than making and migrating another."""
    home = tempfile.mkdtemp(prefix="prove2me-migrated-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    Live(home).run("recount")
    return Path(home, "postgres")


@contextmanager
def running(*arguments, env=None, command=None):
    """A server for one test or fixture. `arguments` go to `up`."""
    with tempfile.TemporaryDirectory(prefix="prove2me-live-") as home:
        server = Live(home, env, command)
        # With a `command` of its own, a test gets a real first start.
        if not command:
            shutil.copytree(_migrated_cluster(), server.home / "postgres")
        try:
            server.start(*arguments)
            yield server
        finally:
            if server.process:
                server.stop()


@pytest.fixture(scope="session")
def live_env(pytestconfig):
    """Extra environment variables of the `live` server."""
    return {"PROVE2ME_SANDBOX": pytestconfig.getoption("sandbox") or "bubblewrap"}


@pytest.fixture(scope="session")
def live(live_env):
    with running(env=live_env) as server:
        yield server
