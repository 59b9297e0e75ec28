"""The embedded services, through real commands on data folders of their own."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.db import connection

from tests.factories import PASSWORD
from tests.live import Live
from tests.processes import eventually, kill_all

HOLDER = """
import sys
from prove2me.runtime.services.lease import embedded_services
with embedded_services():
    print("ready", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Live(tmp_path_factory.mktemp("services") / ("a long name, with ü and 100% " * 4))


@contextmanager
def holder(folder):
    command = [sys.executable, "-c", HOLDER]
    with subprocess.Popen(command, env=folder.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        yield process


def create(folder, name, **options):
    return folder.run("createuser", f"{name}@example.org", "--password", PASSWORD, **options)


def test_a_command_alone_starts_migrates_and_stops_the_services(folder):
    assert "Created" in create(folder, "alone").stdout
    assert folder.processes() == []
    assert "already has an account" in create(folder, "alone", check=False).stderr


def test_the_services_stay_until_their_last_user_has_gone(folder):
    with holder(folder) as first, holder(folder):
        first.communicate()
        assert {"postgres", "redis-server"} <= {process.name() for process in folder.processes()}
    assert folder.processes() == []


def test_the_services_stop_when_their_user_is_killed(folder):
    with holder(folder) as process:
        process.kill()
    assert eventually(lambda: not folder.processes())


def test_killing_everything_needs_no_clean_up(folder):
    with holder(folder):
        create(folder, "survivor")
        kill_all(folder.processes())
    assert "already has an account" in create(folder, "survivor", check=False).stderr


def test_urls_replace_the_embedded_services(tmp_path):
    urls = {"DATABASE_URL": f"postgres://me@/db?host={tmp_path}", "REDIS_URL": f"unix://{tmp_path}/absent"}
    result = Live(tmp_path, urls).run("createuser", "a@example.org", "--password", PASSWORD, check=False)
    assert "correct DATABASE_URL" in result.stderr
    assert not (tmp_path / "postgres").exists()


def test_the_database_knows_greek_letters(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT lower('Σ'), 'α' ~ '[[:alpha:]]'")
        assert cursor.fetchone() == ("σ", True)
