"""What a pull writes into a project's files."""

import pytest

from tests.factories import UserFactory
from tests.lean import Solver
from tests.projects.factories import TOML

GEO = """\
namespace Geo
variable (n : Nat)

def twice := n + n
theorem twice_eq : twice n = 2 * n := by unfold twice; omega

-- Wanted for the paper.
/-- It is even. -/
theorem even : twice n % 2 = 0 := sorry

theorem zero : twice 0 = 0 := by
  sorry

theorem left_open : n < 2 ^ n := sorry
end Geo
"""


def solution(claim, proof, before=""):
    return f"{before}\ntheorem solution {claim} := {proof}\n"


def test_a_proof_from_the_starter_stands_where_the_sorry_was(push, pull):
    push(A=GEO, B="import Demo.A\nexample := Geo.even 1\n")
    assert pull() == {}
    helper = "theorem aux : 2 * n % 2 = 0 := by omega\n\n"
    unused = "theorem unused : True := trivial\n\n"
    pull.prove("Geo.even", "rw [twice_eq, aux]", helper + unused + "open Nat in\n")
    pull.submit("Geo.zero", pull.starter("Geo.zero").replace("by\n  sorry", "rfl"))
    expected = GEO.replace("-- Wanted", f"{helper}-- Wanted").replace("/-- It", "open Nat in\n/-- It")
    expected = expected.replace("0 := sorry", "0 := by\n  rw [twice_eq, aux]").replace("by\n  sorry", "(rfl)")
    assert pull() == {"A": expected}
    assert pull.last["filled"] == [
        {"name": "Geo.even", "file": "Demo/A.lean", "line": 8},
        {"name": "Geo.zero", "file": "Demo/A.lean", "line": 11},
    ]
    builds = set(push.project.builds.values_list("pk", flat=True))
    changes = {name: change for name, change in pull.push_back().items() if change != "same"}
    assert changes == {"Geo.aux": "new", "Geo.even": "proof", "Geo.zero": "proof"}
    assert set(push.project.builds.values_list("pk", flat=True)) <= builds
    assert pull() == {}


def test_holes_are_filled_in_proofs_definitions_and_instances(push, pull):
    push(
        A="theorem half (a b : Nat) (h : a ≤ b) : a < b + 1 ∧ a * a ≤ b * b := by\n"
        "  have square : a * a ≤ b * b := by sorry\n"
        "  exact ⟨sorry, square⟩\n\n"
        "def three : { n : Nat // 2 < n } := ⟨3, by sorry⟩\n\n"
        "instance : Inhabited { n : Nat // 0 < n } := ⟨⟨1, sorry⟩⟩\n\n"
        "theorem outright (a : Nat) : a ≤ a ∧ 0 ≤ a := ⟨sorry, sorry⟩\n"
    )
    (in_instance,) = (name for name in push.statuses() if name.startswith("inst"))
    pull.prove("half_square", "exact Nat.mul_le_mul h h")
    for name in ("three_1", in_instance, "outright"):
        pull.prove(name, "omega")
    text = pull()["A"]
    assert (pull.filled, pull.unfit) == (["half_square", "three_1", in_instance, "outright"], {})
    assert text.startswith("theorem half_square (a b : Nat) (h : a ≤ b) : a * a ≤ b * b := by\n  exact Nat.mul_le")
    assert ":= by exact half_square a b h\n  exact ⟨sorry, square⟩" in text
    assert text.endswith("theorem outright (a : Nat) : a ≤ a ∧ 0 ≤ a := by\n  omega\n")
    assert text.count("sorry") == 1
    assert {"replaced", "refused", "new"}.isdisjoint(pull.push_back().values())


def test_clashing_helpers_and_other_binders_still_fit(push, pull):
    push(
        A="theorem a : 1 < 2 := sorry\ntheorem b : 2 < 3 := sorry\n"
        'section\nvariable {α : Type}\nlocal notation "one" => 1\nnamespace N\n'
        "theorem c (x y : Nat) (h : x < y) : x ≤ y := sorry\n"
        "theorem d (l : List α) (unused : Nat) : l.length < l.length + one := sorry\n"
        "theorem e (x : Nat) : 0 + x = x := sorry\n"
        "theorem after (l : List α) : l.length + one = l.length + 1 := rfl\nend N\nend\n"
    )
    pull.submit("a", solution(": 1 < 2", "aux", "theorem aux : 1 < 2 := by decide"))
    pull.submit("b", solution(": 2 < 3", "aux", "theorem aux : 2 < 3 := by decide"))
    pull.submit("N.c", solution("(p q : Nat) (less : p < q) : p ≤ q", "Nat.le_of_lt less"))
    scoped = "namespace Mine\ntheorem short (k : Nat) : k < k + 1 := by omega\nend Mine"
    pull.submit("N.d", solution("{β : Type} (k : List β) (_ : Nat) : k.length < k.length + 1", "Mine.short _", scoped))
    recursive = "theorem solution : ∀ k : Nat, 0 + k = k\n  | 0 => rfl\n  | k + 1 => congrArg (· + 1) (solution k)\n"
    pull.submit("N.e", recursive)
    text = pull()["A"]
    assert (pull.filled, pull.unfit) == (["a", "b", "N.c", "N.d", "N.e"], {})
    assert text.startswith("theorem aux : 1 < 2 := by decide\n\ntheorem a : 1 < 2 := aux\n")
    assert "end b_aux\n\nopen b_aux in\ntheorem b : 2 < 3 := aux\n" in text
    assert "(h : x < y) : x ≤ y := by\n  apply c_proof <;> assumption\n" in text
    assert "end N\nend\n\nnamespace Mine" in text
    assert "exact @N.e_proof.solution" in text
    assert {"replaced", "refused"}.isdisjoint(pull.push_back().values())


def test_a_reduction_s_lemmas_and_definitions_come_once_and_are_adopted(push, pull):
    push(A="theorem a (n : Nat) : n ≤ n * n := sorry\n", B="namespace B\ntheorem b : 3 ≤ 3 * 3 := sorry\nend B\n")
    lemma = "def sq (n : Nat) := n * n\n/-- The key. -/\ntheorem le_sq (n : Nat) : n ≤ sq n := by sorry"
    code = solution("(n : Nat) : n ≤ n * n", "le_sq n", lemma)
    sent = pull.client.post("/reduce", {"theorem_id": str(push.theorem("a").pk), "code": code})
    push.work()
    (published,) = pull.client.get(f"/reductions/{sent.json()['id']}").json()["lemmas"]
    code = pull.client.get(f"/theorems/{published['theorem_id']}/starter").json()["code"]
    assert pull.solver.prove(published, code.replace("sorry", "exact Nat.le_mul_self n"))["status"] == "ACCEPTED"
    pull.submit("B.b", solution(": 3 ≤ 3 * 3", "le_sq 3", "import Theorems.Thm_le_sq"))
    assert pull() == {
        "A": "def sq (n : Nat) := n * n\n\n/-- The key. -/\n"
        "theorem le_sq (n : Nat) : n ≤ sq n := by exact Nat.le_mul_self n\n\n"
        "theorem a (n : Nat) : n ≤ n * n := le_sq n\n",
        "B": "import Demo.A\n\nnamespace B\ntheorem b : 3 ≤ 3 * 3 := le_sq 3\nend B\n",
    }
    assert [each["needs"] for each in pull.last["files"]] == [[], ["Demo/A.lean"]]
    assert "refused" not in pull.push_back().values()
    assert str(push.theorem("le_sq").pk) == published["theorem_id"]
    assert set(push.statuses().values()) == {"Proved"}


def test_imports_are_added_where_they_are_needed_and_make_no_cycle(push, pull):
    push(
        A="/- Licence -/\nimport Std.Data.HashSet -- sets\n\ntheorem a : 1 < 2 := sorry\ntheorem b : 2 < 3 := sorry\n"
        "theorem c : 3 < 4 := sorry\ntheorem d : 4 < 5 := sorry\ntheorem later : 4 < 5 := by decide\n",
        Y="import Demo.A\ntheorem y : 3 < 4 := by decide\n",
        Z="theorem z : 1 < 2 := by decide\n",
    )
    pull.submit("a", solution(": 1 < 2", "z", "import Std.Time\nimport Theorems.Thm_z"))
    pull.submit("b", solution(": 2 < 3", "let _ : Lean.Json := .null; by decide", "import Lean.Data.Json"))
    pull.submit("c", solution(": 3 < 4", "y", "import Theorems.Thm_y"))
    pull.submit("d", solution(": 4 < 5", "later", "import Theorems.Thm_later"))
    assert "-- sets\nimport Demo.Z\nimport Lean.Data.Json\n\ntheorem a : 1 < 2 := z\n" in pull()["A"]
    assert pull.filled == ["a", "b"]
    assert "Demo/Y.lean, which imports this file" in pull.unfit["c"]
    assert "comes later in the file, at line 8" in pull.unfit["d"]
    pull.prove("c", "decide")
    pull()
    assert pull.filled == ["a", "b", "c"]


def test_a_new_import_stays_out_of_a_comment_that_runs_on_from_the_last_one(push, pull):
    push(A="import Std.Data.HashSet /- for\n  sets -/\ntheorem a : 1 < 2 := sorry\n")
    pull.submit("a", solution(": 1 < 2", "let _ : Lean.Json := .null; by decide", "import Lean.Data.Json"))
    assert pull()["A"].startswith("import Std.Data.HashSet /- for\n  sets -/\nimport Lean.Data.Json\n\ntheorem a")


def test_module_files_with_a_bom_and_crlf_change_only_where_they_are_filled(push, pull):
    text = "\ufeffmodule\r\npublic import Demo.A\r\n-- größe\n"
    text += "public theorem b : hidden = 3 := sorry\r\npublic theorem c : 1 < 2 := sorry"
    push("module\nimport Demo.A\nimport Demo.«B b»\n", A="module\npublic def hidden := 3\n", **{"B b": text})
    definition = push.theorem("hidden").module_name
    pull.submit("b", solution(": hidden = 3", "by\r\n  unfold hidden\r\n  rfl", f"\ufeffimport {definition}\r\n"))
    pull.prove("c", "exact aux", "theorem aux : 1 < 2 := by decide\n")
    assert pull() == {
        "B b": "\ufeffmodule\r\npublic import Demo.A\r\nimport all Demo.A\r\n-- größe\n"
        "public theorem b : hidden = 3 := by\r\n  unfold hidden\r\n  rfl\r\n"
        "theorem aux : 1 < 2 := by decide\r\n\r\npublic theorem c : 1 < 2 := by\r\n  exact aux"
    }


def test_what_is_false_or_breaks_other_code_is_named_and_the_rest_comes(push, pull):
    push(
        A="theorem a : 1 < 2 := sorry\ntheorem guarded : 2 < 3 := sorry\ntheorem wrong : 1 = 2 := sorry\n"
        "theorem sly : 3 < 4 := sorry\n"
        "/-- info: 'guarded' depends on axioms: [sorryAx] -/\n#guard_msgs in\n#print axioms guarded\n",
        B="import Demo.A\ntheorem later : (default : Nat) ≤ 7 := by decide\n",
    )
    pull.prove("a", "decide")
    pull.prove("guarded", "decide")
    pull.submit("wrong", solution(": ¬ 1 = 2", "by decide"), proof_type="disprove")
    pull.submit("sly", solution(": 3 < 4", "Nat.lt_succ_self default", "instance three : Inhabited Nat := ⟨3⟩"))
    pull()
    assert pull.filled == ["a"]
    assert "It breaks other code, in Demo/A.lean." in pull.unfit["guarded"]
    assert "disproved" in pull.unfit["wrong"]
    assert "Demo/B.lean. It would change what `later` means." in pull.unfit["sly"]


@pytest.mark.parametrize(
    ("before", "proof", "word"),
    [
        ("", "by\n  run_tac pure ()\n  decide", "at line 4 of its source"),
        ('macro "done!" : tactic => `(tactic| decide)', "by done!", "at line 2 of its source"),
        # A comment where it was judged, and code in the project, which has the token `+--`.
        (
            "",
            "by\n  have := 1 +-- (by run_tac Lean.Elab.Tactic.evalTactic Lean.Syntax.missing)\n    1\n  decide",
            "`run_tac`",
        ),
    ],
)
def test_a_stranger_s_metaprogram_stays_out(push, pull, api, before, proof, word):
    own = 'import Lean\ninfixl:65 " +-- " => Nat.add\ntheorem a : 1 < 2 := sorry\ntheorem b : 1 < 2 := sorry\n'
    push(A=own + "theorem c : 2 < 3 := sorry\n")
    stranger = Solver(api(UserFactory()), push.work)
    for name, claim, code in [
        ("sly", ": 1 < 2", (proof, f"import Lean\n{before}")),
        ("fair", ": 2 < 3", ["by decide"]),
    ]:
        assert stranger.prove(stranger.pose(name, claim), solution(claim, *code))["status"] == "ACCEPTED"
    pull.submit("a", solution(": 1 < 2", "sly", "import Theorems.Thm_sly"))
    pull.submit("b", solution(": 1 < 2", "by\n  run_tac pure ()\n  decide", "import Lean"))
    pull.submit("c", solution(": 2 < 3", "fair", "import Theorems.Thm_fair"))
    text = pull()["A"]
    assert (pull.filled, "sly" in text, "theorem fair : 2 < 3 := by decide" in text) == (["b", "c"], False, True)
    assert f"has a metaprogram ({word})" in pull.unfit["a"]


def test_lemmas_come_recursively_into_a_namespace_and_serve_other_module_files(push, pull):
    claim = "public theorem {} : 1 < 3 := sorry\n"
    push(
        "module\nimport Demo.A\nimport Demo.B\n",
        A=f"module\n\n-- First.\nnamespace N\nvariable (h : 1 = 2)\n{claim.format('a')}end N\n",
        B=f"module\n{claim.format('b')}",
    )
    inner = pull.solver.pose("inner", ": 1 < 2", private=True)
    outer = pull.solver.pose("N.outer", ": 1 < 3", private=True)
    pull.solver.prove(inner, solution(": 1 < 2", "aux", "theorem aux : 1 < 2 := by decide"))
    pull.solver.prove(outer, solution(": 1 < 3", "Nat.lt_succ_of_lt inner", "import Theorems.Thm_inner"))
    for name in ("N.a", "b"):
        pull.submit(name, solution(": 1 < 3", "N.outer", "import Theorems.Thm_N_outer"))
    texts = pull()
    assert (pull.filled, pull.unfit) == (["N.a", "b"], {})
    assert [texts["A"].count(each) for each in ("theorem inner", "theorem N.outer", "end N")] == [1, 1, 2]
    assert texts["B"] == "module\npublic import Demo.A\n\npublic theorem b : 1 < 3 := N.outer\n"
    assert "refused" not in pull.push_back().values()
    assert str(push.theorem("inner").pk) == inner["theorem_id"]


def test_a_file_does_not_need_one_that_only_gets_a_proof(push, pull):
    push(A="theorem a : 1 < 2 := sorry\n", B="import Demo.A\ntheorem b : 1 < 2 := sorry\n")
    pull.prove("a", "decide")
    pull.prove("b", "exact a")
    pull()
    assert [each["needs"] for each in pull.last["files"]] == [[], []]


def test_an_indented_theorem_gets_an_indented_proof(push, pull):
    push(A="section\n  theorem a : 1 < 2 := sorry\nend\n")
    pull.submit("a", solution(": 1 < 2", "by\n  exact aux", "theorem aux : 1 < 2 := by\n  decide"))
    expected = "section\n  theorem aux : 1 < 2 := by\n    decide\n\n  theorem a : 1 < 2 := by\n    exact aux\nend\n"
    assert pull() == {"A": expected}


def test_a_project_that_silences_the_warning_for_sorry_is_cut_and_filled_like_any_other(push, pull):
    text = "theorem a : 1 < 2 := sorry\ndef three : { n : Nat // 2 < n } := ⟨3, by sorry⟩\n"
    text += "set_option warn.sorry false in\ntheorem b : True ∧ 2 < 3 := ⟨trivial, sorry⟩\n"
    changes = push(A=text, files={"lakefile.toml": "leanOptions = { warn.sorry = false }\n" + TOML})
    assert changes == dict.fromkeys(["a", "three", "three_1", "b", "b_1"], "new")
    assert pull.starter("a").count("sorry") == 1
    for name in ("a", "three_1", "b_1"):
        pull.submit(name, pull.starter(name).replace("\n  sorry", " decide"))
    assert ": 1 < 2 := by decide" in pull()["A"]
    assert (pull.filled, pull.unfit) == (["a", "three_1", "b_1"], {})


def test_the_comments_beside_a_sorry_stay(push, pull):
    push(
        A="theorem a : 1 < 2 := by\n  -- Idea: count by\n  /- See /- p. 3 -/\n     of the paper. -/\n  sorry -- soon\n"
        "theorem b : 2 < 3 := /- größe -/ sorry\n"
        "theorem c : ∀ n : Nat, n ≤ n + 1 := -- by cases\n  by\n  -- or not\n  exact sorry\n"
    )
    pull.prove("a", "decide")
    pull.submit("b", solution(": 2 < 3", "Nat.lt_succ_self 2"))
    pull.submit("c", "theorem solution : ∀ n : Nat, n ≤ n + 1\n  | _ => Nat.le_succ _\n")
    assert pull() == {
        "A": "theorem a : 1 < 2 := by\n  -- Idea: count by\n"
        "  /- See /- p. 3 -/\n     of the paper. -/\n  decide -- soon\n"
        "theorem b : 2 < 3 :=\n  /- größe -/\n  Nat.lt_succ_self 2\n"
        "theorem c : ∀ n : Nat, n ≤ n + 1 \n  -- by cases\n  -- or not\n  | _ => Nat.le_succ _\n"
    }


def test_a_stranger_s_docstring_stays_out_where_verso_would_run_it(push, pull, api):
    own = "/-- Ours, about {name}`Nat`. -/\ntheorem a : 1 < 2 := sorry\ntheorem b : 2 < 3 := sorry\n"
    push(A=own, files={"lakefile.toml": "leanOptions = { doc.verso = true }\n" + TOML})
    stranger, code = Solver(api(UserFactory()), push.work), "\n```lean\n#eval 1\n```\n"
    described = stranger.pose("described", ": 1 < 2", natural_language_statement=f"Text.{code}More.")
    stranger.prove(described, solution(": 1 < 2", "by decide"))
    helper = f"/-- Text.{code}-/\ntheorem aux : 2 < 3 := by decide"
    stranger.prove(stranger.pose("helped", ": 2 < 3"), solution(": 2 < 3", "aux", helper))
    pull.submit("a", solution(": 1 < 2", "described", "import Theorems.Thm_described"))
    pull.submit("b", solution(": 2 < 3", "helped", "import Theorems.Thm_helped"))
    assert "#eval" not in pull()["A"]
    assert pull.filled == ["a"]
    assert "Verso" in pull.unfit["b"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_what_comes_along_takes_the_file_s_line_ends(push, pull, end):
    push(A=f"theorem a : 1 < 2 := sorry{end}")
    lemma = pull.solver.pose("key", ": 1 < 2", private=True, natural_language_statement="One.\r\nTwo.")
    pull.solver.prove(lemma, solution(": 1 < 2", "by -- größe\r\r\r\n  decide"))
    pull.submit("a", solution(": 1 < 2", "key", "import Theorems.Thm_key"))
    expected = "/-- One.\nTwo. -/\ntheorem key : 1 < 2 := by -- größe\n  decide\n\ntheorem a : 1 < 2 := key\n"
    assert pull() == {"A": expected.replace("\n", end)}


def test_another_proof_of_a_lemma_that_did_not_fit_is_tried(push, pull, api):
    push(A="theorem a : 1 < 2 := sorry\n")
    stranger = Solver(api(UserFactory()), push.work)
    inner, outer = (stranger.pose(name, ": 1 < 2") for name in ("inner", "outer"))
    stranger.prove(inner, solution(": 1 < 2", "by done!", 'macro "done!" : tactic => `(tactic| decide)'))
    stranger.prove(outer, solution(": 1 < 2", "inner", "import Theorems.Thm_inner"))
    pull.submit("a", solution(": 1 < 2", "outer", "import Theorems.Thm_outer"))
    assert pull() == {}
    assert "Its lemma `inner` does not fit" in pull.unfit["a"]
    pull.solver.prove(inner, solution(": 1 < 2", "by decide"))
    assert "theorem inner : 1 < 2 := by decide" in pull()["A"]
