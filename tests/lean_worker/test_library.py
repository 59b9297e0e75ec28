"""A library that the host cannot read is the host's fault, and never a user's."""

import os
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from lean_worker import library, mappings
from lean_worker.errors import ServiceFault, SetupError
from lean_worker.judge import Judge
from lean_worker.limits import Limits
from lean_worker.sources import Imports


@pytest.fixture
def installed(installation, tmp_path):
    folder = tmp_path / "library"
    folder.mkdir()
    for name, text in {"First": "def one := 1", "Rival": "def one := 2", "Second": "def two := 2"}.items():
        (tmp_path / f"{name}.lean").write_text(text)
        lean = [installation.toolchain.root / "bin/lean", f"{name}.lean", "-o", folder / f"{name}.olean"]
        subprocess.run(lean, cwd=tmp_path, check=True)
    return replace(installation, library=folder, roots=["Init", "First"])


def test_a_root_is_written_as_an_import_takes_it(installed):
    (installed.library / "Second.olean").rename(installed.library / "2nd-part.olean")
    wanted = [each.name for each in library.modules_in(installed.library)]
    assert "«2nd-part»" in library.survey(installed, Limits(), wanted).roots


def test_the_survey_says_what_it_leaves_out_and_stops_at_a_file_that_it_cannot_open(installed, caplog):
    assert "Rival" not in library.survey(installed, Limits(), ["First", "Rival", "Second"]).roots
    assert "Rival: another module declares one too" in caplog.text
    (installed.library / "Second.olean").chmod(0)
    with pytest.raises(SetupError, match="Second: failed to open file"):
        library.survey(installed, Limits(), ["First", "Second"])


@pytest.mark.parametrize("reason", ["failed to read 'A.olean': std::bad_alloc", "failed to map file 'A.olean'"])
def test_the_survey_stops_at_a_fault_of_the_host_however_lean_words_it(reason):
    library._report(["B: failed to read file 'B.olean', incompatible header"])
    with pytest.raises(SetupError, match=reason):
        library._report([f"A: {reason}"])


@pytest.mark.parametrize("damage", [lambda file: file.chmod(0), lambda file: file.write_text("x" * 99), os.unlink])
def test_an_import_that_cannot_be_read_is_no_compile_error(installed, tmp_path, damage):
    with closing(Judge(installed, Limits(spares=0), tmp_path / "cache")) as judge:
        judge.checker.start()
        # The checker keeps the file that it has mapped.
        file = installed.library / "First.olean"
        file.write_bytes(file.rename(tmp_path / "mapped").read_bytes())
        damage(file)
        with pytest.raises(ServiceFault, match=r"(?s)unreadable.*First\.olean"):
            judge.compile("import First\n#check one", Imports((), (), {}.__getitem__))


def test_a_library_with_more_files_than_linux_will_map_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(mappings, "LIMIT", tmp_path / "limit")
    mappings.LIMIT.write_text(f"{mappings.BESIDE_THE_LIBRARY + 1}\n")
    mappings.require_enough(tmp_path)
    (tmp_path / "One.olean").touch()
    with pytest.raises(SetupError, match=r"vm\.max_map_count is 15,001: run `echo"):
        mappings.require_enough(tmp_path)
