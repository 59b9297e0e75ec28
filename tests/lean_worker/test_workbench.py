from pathlib import Path

import pytest

from lean_worker import workbench
from lean_worker.errors import Rejection

HOLES = Path(__file__).with_name("holes.lean").read_text()


def test_each_hole_becomes_a_lemma_or_has_its_reason(judge, shelf):
    code, holes = workbench.extract(judge, HOLES, shelf.imports(), "target")
    lines = HOLES.splitlines()
    assert [(lines[each.line - 1].split()[1], each.reason) for each in holes if not each.lemmas] == [
        ("data", "It stands for data, not for a proof."),
        ("data", "Its goal or a hypothesis holds another `sorry`."),
        (":", "A macro wrote it: write `sorry` itself."),
    ]
    lemmas = [name for each in holes for name in each.lemmas]
    assert {"many_1", "many_2", "Space.within_at", "target_one"} <= set(lemmas)
    for expected in [
        "theorem plain_key (a b : Nat) (h : a < b) : a ≤ b := by sorry\n",
        "have key : a ≤ b := by exact plain_key a b h\n",
        "theorem hidden_1 (n_1 : Nat) (h : n_1 > 0) (n : Nat) : n ≥ 0 := by sorry\n",
        "theorem univ_1.{u, v} (α : Sort u) (β : Sort v) (f : α → β) : f = f := by sorry\n",
        "theorem numerals_1 : (2 : Int) - (3 : Int) < (0 : Int) := by sorry\n",
        "theorem later_1 (a : Nat) : a ≤ a + 1 := by sorry\n",
        "open scoped Classical in\ntheorem classic_1 (p : Prop) : (if p then 1 else 1) = 1 := by sorry\n",
    ]:
        assert expected in code
    sorries = [each for each in judge.compile(code, shelf.imports()).diagnostics if each.kind == "hasSorry"]
    assert len(sorries) == len(lemmas) + len(["data", "example", "stated"])


def test_a_hypothesis_whose_let_is_longer_than_a_line_is_lifted(judge, shelf):
    f, x = "f" * 40, "x" * 40
    source = f"""theorem long ({f} : Nat → Nat → Nat → Nat) ({x} : Nat) : True := by
  have h : let r := {f} {x} {x} {x}; r = r := rfl
  have k : {x} = {x} := by sorry
  trivial"""
    code, holes = workbench.extract(judge, source, shelf.imports())
    assert [each.lemmas for each in holes] == [["long_k"]]
    judge.compile(code, shelf.imports())


def test_a_hole_stays_if_the_file_would_not_compile_without_it(judge, shelf):
    source = (
        "theorem both : 1 = 1 ∧ 2 = 2 := by\n  have one : 1 = 1 := sorry\n"
        "  exact ⟨sorry, by skip\n                   rfl⟩\n"
    )
    code, holes = workbench.extract(judge, source, shelf.imports())
    assert [each.lemmas for each in holes] == [["both_one"], []]
    assert holes[1].reason.startswith("The file does not compile with a lemma in its place")
    judge.compile(code, shelf.imports())


@pytest.mark.parametrize(
    ("claim", "preamble", "expected"),
    [
        ("(n : Nat) : n + 0 = n", "", [("trivial", "")]),
        ("(a b : Nat) : a - b + b = a", "", [("false", "a = 0, b = 1")]),
        ("{α : Type _} (xs : List α) : xs.length > 0", "", [("false", "α = Nat, xs = []")]),
        (": ∃ n : Nat, n < 0", "", [("false", "")]),
        ("(n : Nat) (h : n < 0) : n * n = 7", "", [("vacuous", "")]),
        (": 1 / n * n = 1", "variable (n : Nat) (h : n = 1)", [("dropped_hypothesis", ""), ("false", "n = 0")]),
        ("(n : Nat) : ∃ p, p > n ∧ ∀ d, d ∣ p → d = 1 ∨ d = p", "", []),
        # The problem itself proves nothing, although `simp` knows it.
        (": hard 7", "opaque hard : Nat → Prop\n@[simp]", []),
    ],
)
def test_findings(judge, shelf, claim, preamble, expected):
    found = workbench.findings(judge, shelf.pose("probed", claim, preamble), shelf.imports())
    assert [(each.kind, each.counterexample) for each in found] == expected


@pytest.mark.parametrize("said", [b"", b"[]", b'{"code": "", "holes": [1]}', b'{"commands": [{}]}'])
def test_what_a_tool_says_may_be_forged(judge, shelf, monkeypatch, said):
    monkeypatch.setattr(judge, "run_tool", lambda *arguments, screen: said)
    for tool in (workbench.extract, workbench.outline):
        with pytest.raises(Rejection, match="wrote over"):
            tool(judge, "", shelf.imports())
