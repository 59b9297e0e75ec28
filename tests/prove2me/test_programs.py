from concurrent.futures import ThreadPoolExecutor

import pytest

from prove2me import programs
from prove2me.errors import StartupError


def test_an_interrupted_fetch_is_redone_once_for_all_callers(monkeypatch, tmp_path):
    attempts = []

    async def install(specs, prefix):
        prefix.mkdir()
        attempts.append(specs)
        if len(attempts) == 1:
            raise StartupError

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(programs, "_install", install)
    with pytest.raises(StartupError):
        programs.lean("4.33.0")
    with ThreadPoolExecutor(4) as pool:
        [prefix] = set(pool.map(programs.lean, ["4.33.0"] * 4))
    assert prefix.is_relative_to(tmp_path)
    assert attempts == [["lean4 ==4.33.0"]] * 2


def test_a_version_cannot_name_another_folder():
    with pytest.raises(StartupError, match="three numbers"):
        programs.lean("../..")
