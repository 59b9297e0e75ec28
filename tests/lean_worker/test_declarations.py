from dataclasses import replace

from lean_worker import declarations
from lean_worker.limits import Limits


def test_a_library_that_is_read_in_parts_is_read_whole_and_once(installation, monkeypatch):
    small = replace(installation, roots=["Init.Core"])
    whole = list(declarations.read(small, Limits(), []))
    monkeypatch.setattr(declarations, "PER_RUN", 100)
    assert list(declarations.read(small, Limits(), [])) == whole
    (symmetry,) = (each for each in whole if each.name == "Iff.symm")
    assert (symmetry.type, symmetry.concludes, symmetry.module) == (
        "{a b : Prop} (h : a ↔ b) : b ↔ a",
        "Iff",
        "Init.Core",
    )
    assert whole[0].module == "Init.Prelude"
