import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import psycopg
import pytest

from prove2me import home
from prove2me.runtime import programs
from tests.factories import PASSWORD
from tests.live import Live, running
from tests.processes import eventually, is_alive, kill_all


def sentence(result):
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


def recorded_address(server):
    script = "from prove2me.site.server.running import address; print(address())"
    return subprocess.check_output([sys.executable, "-c", script], env=server.env, text=True).strip()


def started_with(server, word):
    found = []
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            if word in process.cmdline():
                found.append(process)
    return found


def healthy(server):
    return server.anonymous().get("/health").status_code == 200


def test_a_taken_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken: " in sentence(Live(tmp_path).run("up", "--port", port, check=False))


def test_a_host_without_user_namespaces(tmp_path):
    wrapper = [programs.bubblewrap(), "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    result = Live(tmp_path).run("up", "--port", 0, check=False, wrapper=wrapper)
    assert "does not allow user namespaces" in sentence(result)
    assert result.stderr.endswith(("in its profile.\n", "`.\n"))


def test_a_second_up(live):
    assert f"already running on {live.home} ({live.url})" in sentence(live.run("up", "--port", 0, check=False))
    assert healthy(live)


def test_it_says_where_it_runs_and_what_to_do_next(live):
    assert recorded_address(live) == live.url
    assert "prove2me demo" in live.log
    assert len(started_with(live, "sweeper")) == 1


def test_without_smtp_the_code_is_in_the_log(live):
    live.anonymous().post("/register", json={"email": "new@example.org", "password": PASSWORD}).raise_for_status()
    assert "Your confirmation code is" in live.log


def test_bodies_may_be_chunked_but_not_huge(live):
    client = live.client(agent=True)
    headers = {"Content-Type": "application/json"}
    assert client.patch("/me", content=iter([b'{"bio":', b'"hi"}']), headers=headers).json()["bio"] == "hi"
    reply = client.patch("/me", content=bytes(8 * 2**20 + 1), headers=headers)
    assert (reply.status_code, reply.json()["code"]) == (413, "body_too_large")


def test_a_burst_beyond_postgresql_s_connections_is_served(live):
    def ask(number):
        return client.get("/health").status_code

    with httpx.Client(base_url=f"{live.url}/api/v1", limits=httpx.Limits(), timeout=90, trust_env=False) as client:
        assert set(ThreadPoolExecutor(150).map(ask, range(300))) == {200}


@pytest.fixture(scope="module")
def restartable():
    with running("--workers", "1") as server:
        yield server


@pytest.fixture
def server(restartable):
    if restartable.process.poll() is not None:
        restartable.start("--workers", "1")
    return restartable


@pytest.mark.parametrize("word", ["prove2me.site.server.web", "worker", "prove2me.runtime.services.keeper"])
def test_a_child_that_dies_is_replaced(server, word):
    [old] = started_with(server, word)
    old.kill()
    eventually(lambda: set(started_with(server, word)) - {old})
    assert eventually(lambda: healthy(server))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_stopping_leaves_no_process(server, how):
    before = server.processes()
    assert server.stop(how) == 0
    assert server.processes() == []
    assert eventually(lambda: not any(map(is_alive, before)))
    assert recorded_address(server) == "None"


def test_killing_up_takes_the_rest_along(server):
    before = server.processes()
    server.stop(signal.SIGKILL)
    assert eventually(lambda: not any(map(is_alive, before)))
    assert recorded_address(server) == "None"


def test_after_killing_everything_the_next_start_has_the_same_port_and_data(server):
    client, url = server.client(), server.url
    kill_all(server.processes())
    server.process.wait()
    server.start("--workers", "1", "--port", url.rpartition(":")[2])
    assert client.get("/me").status_code == 200


def test_the_first_request_after_a_restart_of_postgresql_succeeds(server):
    client = server.client()
    with ThreadPoolExecutor(16) as pool:  # fills the web process's pool with connections that will be stale
        list(pool.map(lambda _: client.get("/me").raise_for_status(), range(100)))
    (postgres,) = [each for each in server.processes() if each.name() == "postgres" and "-D" in each.cmdline()]
    postgres.send_signal(signal.SIGINT)
    eventually(lambda: not is_alive(postgres))

    def is_back():
        with suppress(psycopg.OperationalError):
            psycopg.connect(host=str(home.socket_folder(server.home)), user="prove2me", dbname="postgres").close()
            return True

    eventually(is_back)
    assert client.get("/me").status_code == 200
