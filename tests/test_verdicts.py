"""The cases in verdicts/, against a real server with its workers."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.verdict_steps import play

FILES = sorted(Path(__file__).with_name("verdicts").glob("*.toml"))
CASES = {case["name"]: case["step"] for file in FILES for case in tomllib.loads(file.read_text("utf-8"))["case"]}


@pytest.fixture(scope="module")
def outcomes(live, request):
    """The selected cases run side by side, which keeps both workers busy and mixes their modules in the checkers."""
    selected = [item.callspec.params["case"] for item in request.session.items if item.module is request.module]
    client = live.client(agent=True)
    with ThreadPoolExecutor(3) as pool:
        yield {case: pool.submit(play, client, CASES[case]) for case in selected}


@pytest.mark.parametrize("case", CASES)
def test_verdict(outcomes, case):
    outcomes[case].result()
