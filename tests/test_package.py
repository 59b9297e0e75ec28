"""The package as users install it: without the checkout, and without what only the tests need."""

import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.live import running

CHECKOUT = Path(__file__).parents[1]
PAGES = ["/", "/admin/", "/api/v1/docs", "/static/moderation/moderation.css", "/skill/solve-maths/scripts/budget.py"]


@pytest.mark.usefixtures("installation")
def test_it_serves_and_judges(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    shutil.copytree(CHECKOUT, "source", ignore=shutil.ignore_patterns(".*", "build", "tests", "*.egg-info"))
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    subprocess.run(
        ["venv/bin/pip", "install", "--quiet", "--constraint", "source/requirements.txt", "./source"], check=True
    )
    shutil.rmtree("source")
    with running("--workers", "1", command=[str(tmp_path / "venv/bin/prove2me")]) as server:
        mission = server.run("demo").stdout.split()[-1]
        for address in (mission, *(server.url + path for path in PAGES)):
            assert httpx.get(address, trust_env=False, follow_redirects=True).status_code == 200, address
        client = server.client()
        goal = client.get("/missions").json()["missions"][0]["main_theorem"]
        assert (goal["status"], client.get(f"/theorems/{goal['theorem_id']}/certificate").status_code) == (
            "Proved",
            200,
        )
