import json

import pytest

from prove2me.site.skills import serving

BASIC = """namespace Small

/-- Twice. -/
def double : Nat → Nat
  | 0 => 0
  | n + 1 => double n + 2

structure Even (n : Nat) : Prop where
  half : ∃ k, double k = n

scoped notation "𝔻" => double

theorem double_eq (n : Nat) : 𝔻 n = 2 * n := by
  induction n with
  | zero => rfl
  | succ n ih => rw [double]; omega

end Small
"""
MAIN = """import Small.Basic
open Small

private theorem helper : double 2 = 4 := by rw [double_eq]

/-- Four is even. -/
theorem four (h : (let α := Nat; α) = Nat := by rfl) : Even 4 where
  half := ⟨2, helper⟩

theorem open_one : ∀ n, Even (𝔻 n) := by sorry
"""


@pytest.fixture(scope="module")
def declarations(tmp_path_factory, installation):
    folder = tmp_path_factory.mktemp("small")
    (folder / "Small").mkdir()
    (folder / "lakefile.toml").write_text('name = "small"\n[[lean_lib]]\nname = "Small"\n')
    for name, text in {
        "Basic": BASIC,
        "Main": MAIN.replace("\n", "\r\n"),
        "Broken": "theorem a : False := rfl",
    }.items():
        (folder / f"Small/{name}.lean").write_bytes(text.encode())
    toolchain, script = installation.toolchain, serving.files()["prove2me/scripts/Declarations.lean"]
    toolchain.lake("build", "Small.Basic", cwd=folder)
    return lambda name: toolchain.run_lake("env", "lean", "--run", str(script), f"Small/{name}.lean", cwd=folder)


def rows_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return {row["name"]: row for row in map(json.loads, done.stdout.splitlines())}


def between(source, start, end):
    lines = source.splitlines(keepends=True)
    first, last = (sum(map(len, lines[: each["line"] - 1])) + each["column"] for each in (start, end))
    return source[first:last]


def test_it_gives_spans_and_what_statements_and_proofs_use(declarations):
    basic, main = rows_of(declarations("Basic")), rows_of(declarations("Main"))
    assert [name for name in basic if "term" not in name] == ["Small.double", "Small.Even", "Small.double_eq"]
    double, even, equation = (basic[f"Small.{name}"] for name in ("double", "Even", "double_eq"))
    assert between(BASIC, double["start"], double["proof_start"]) == "/-- Twice. -/\ndef double : Nat → Nat\n  "
    assert (even["kind"], even["proof_start"], even["statement_uses"]) == ("inductive", None, ["Small.double"])
    assert between(BASIC, equation["start"], equation["proof_start"]) == "theorem double_eq (n : Nat) : 𝔻 n = 2 * n "

    assert list(main) == ["helper", "four", "open_one"]
    helper, four, unfinished = main.values()
    assert (helper["private"], helper["module"], helper["proof_uses"]) == (
        True,
        "Small.Main",
        ["Small.double", "Small.double_eq"],
    )
    assert between(MAIN, four["proof_start"], four["end"]) == "where\n  half := ⟨2, helper⟩"
    assert (four["statement_uses"], "helper" in four["proof_uses"]) == (["Small.Even"], True)
    assert (four["has_sorry"], unfinished["has_sorry"]) == (False, True)


def test_a_file_that_does_not_compile_gives_its_errors(declarations):
    done = declarations("Broken")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Broken.lean:1" in done.stderr
