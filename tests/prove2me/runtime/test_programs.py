import platform
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from prove2me.errors import StartupError
from prove2me.runtime import programs


def test_an_interrupted_fetch_is_redone_once_for_all_callers(monkeypatch, tmp_path):
    attempts = []

    def install(specs, prefix):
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


def test_elan_comes_from_its_release_once_and_runs_under_its_own_name(monkeypatch, tmp_path):
    release = tmp_path / f"v{programs.ELAN_VERSION}"
    release.mkdir()
    (tmp_path / "elan-init").write_text('#!/bin/sh\necho "${0##*/}"\n')
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(release))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(programs, "ELAN_RELEASES", f"http://127.0.0.1:{server.server_port}")
        server.timeout = 30
        pool.submit(server.handle_request)
        with pytest.raises(StartupError, match="put an elan on PATH"):
            programs.elan()
        with tarfile.open(release / f"elan-{platform.machine()}-unknown-linux-gnu.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / "elan-init", "elan-init")
        pool.submit(server.handle_request)
        programs.elan()
    assert subprocess.check_output([programs.elan()]) == b"elan\n"
