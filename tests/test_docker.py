"""The commands that the compose file stands on."""

import os
import subprocess

import httpx
import pytest
from django.core.management import CommandError, call_command

from prove2me.runtime.supervisor import python_module
from theorems.queue import presence


def test_a_worker_is_healthy_only_while_it_reports(starter):
    with presence.announced(starter.pk):
        call_command("worker", "--check")
    with pytest.raises(CommandError, match="No worker of this host"):
        call_command("worker", "--check")


def test_web_serves_alone(live):
    env = live.env | {"PROVE2ME_SANDBOX": os.devnull}  # it must need none
    with subprocess.Popen(python_module("prove2me", "web", "--port", "0"), env=env, stdout=subprocess.PIPE) as web:
        try:
            url = web.stdout.readline().decode().split()[-1]
            assert httpx.get(f"{url}/api/v1/health", timeout=90, trust_env=False).json()["status"] == "ok"
        finally:
            web.terminate()
