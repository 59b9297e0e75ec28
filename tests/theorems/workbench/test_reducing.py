import pytest

from tests.factories import UserFactory
from tests.theorems.factories import make_theorem
from theorems.models import Module, Publication, Submission, Theorem
from theorems.queue import jobs

CLAIM = "(n : Nat) : n < n + 2"
STEP = "theorem step (n : Nat) : n < n + 1 := by sorry\n"
SOLUTION = f"theorem solution {CLAIM} := Nat.lt_succ_of_lt (step n)\n"

DOUBLE = """namespace Twice
private def double : Nat → Nat | 0 => 0 | n + 1 => double n + 2
end Twice
open Twice
"""
SCOPED = f"""import Theorems.Thm_earlier
{DOUBLE}
def unneeded := 7
section Unrelated
variable (h : unneeded = 7)
end Unrelated
local notation "D" => double
theorem helper : unneeded = 7 := rfl
attribute [simp] helper
namespace Steps
universe u
variable {{α : Type u}} (xs : List α)
/-- Doubling is adding. -/
private theorem adds : D xs.length = xs.length + xs.length := sorry
end Steps
theorem solution (n : Nat) : double n ≥ n := by
  have _ := earlier
  have known : D n = n + n := by simpa using Steps.adds (List.replicate n ())
  have grows : n + n ≥ n := by sorry
  omega
"""


@pytest.fixture
def reduce(solver):
    def reduce(target, code, **fields):
        reply = solver.client.post("/reduce", {"theorem_id": target["theorem_id"], "code": code} | fields)
        assert reply.status_code == 202, reply.json()
        solver.work()
        return solver.client.get(f"/reductions/{reply.json()['id']}").json()

    return reduce


def stored():
    return [model.objects.count() for model in (Theorem, Module, Publication, Submission)]


def test_a_theorem_is_proved_through_a_check_and_a_reduction(solver, check, reduce):
    solver.pose("earlier", ": True")
    target = solver.pose("big", "(n : Nat) : double n ≥ n", preamble=DOUBLE)
    assert reduce(target, SCOPED)["status"] == "SORRY"
    checked = check(theorem_id=target["theorem_id"], code=SCOPED, extract=True)
    assert (checked["status"], [each["lemmas"] for each in checked["holes"]]) == ("SORRY", [["big_grows"]])
    described = [{"theorem_name": "big_grows", "natural_language_statement": "It grows.", "tags": ["Order"]}]
    done = reduce(target, checked["extracted"], lemmas=described, explanation="Two steps.", agent="ada")
    assert done["status"] == "SKETCH_ACCEPTED", done["error_message"]
    assert [(each["theorem_name"], each["status"]) for each in done["lemmas"]] == [
        ("Steps.adds", "Open"),
        ("big_grows", "Open"),
    ]
    adds, grows = (Theorem.objects.get(pk=each["theorem_id"]) for each in done["lemmas"])
    assert (adds.description, grows.description, grows.tags) == ("Doubling is adding.", "It grows.", ["order"])
    definitions = Theorem.objects.get(status="Definition")
    assert definitions.preamble == "namespace Twice\n\ndef double : Nat → Nat | 0 => 0 | n + 1 => double n + 2\n"
    assert not any(word in adds.preamble for word in ("earlier", "Unrelated", "helper"))
    sketch = Submission.objects.get(pk=done["submission_id"])
    assert (sketch.explanation, sketch.agent, adds.publications.get().agent) == ("Two steps.", "ada", "ada")

    before = stored()
    again = reduce(target, checked["extracted"])
    assert (again["lemmas"], again["submission_id"], stored()) == (done["lemmas"], done["submission_id"], before)

    opening = f"import {definitions.module_name}\nopen Twice\ntheorem solution "
    proofs = [
        "{α : Type _} (xs : List α) : double xs.length = xs.length + xs.length := by\n"
        "  induction xs <;> simp_all [double] <;> omega",
        "(n : Nat) (_ : True) (_ : double n = n + n) : n + n ≥ n := by omega",
    ]
    for lemma, proof in zip(done["lemmas"], proofs, strict=True):
        assert solver.prove(lemma, opening + proof)["error_message"] == ""
    assert solver.prove({"theorem_id": Theorem.objects.get(name="earlier").pk}, "theorem solution : True := trivial")
    assert Theorem.objects.get(name="big").status == "Proved"


def test_a_lemma_keeps_a_local_instance(solver, reduce):
    odd = "local instance : OfNat Nat 3 := ⟨4⟩\ntheorem odd : (3 : Nat) = 4 := sorry\n"
    done = reduce(solver.pose("target", CLAIM), odd + STEP + SOLUTION.replace(":= ", ":= have _ := odd; "))
    assert done["status"] == "SKETCH_ACCEPTED", done["error_message"]
    assert "attribute [local instance]" in Theorem.objects.get(name="odd").preamble


def test_a_reduction_that_fails_publishes_nothing(solver, reduce):
    target = solver.pose("target", CLAIM)
    solver.pose("taken", ": 1 = 1")
    make_theorem("hidden", creator=UserFactory(), private=True)
    before = stored()
    # In a file of its own it would not be private, and so would have another name.
    changed = "private theorem odd : decl_name% ≠ `odd := sorry\n"
    cases = [
        (STEP + "theorem solution : 1 < 2 := step 1", "WA", "mismatch"),
        (STEP + SOLUTION + "oops", "CE", "compile_error"),
        (STEP, "WA", "no_solution"),
        (STEP + "theorem spare : True := sorry\n" + SOLUTION, "FAILED", "unused_lemma"),
        ((STEP + SOLUTION).replace("step", "taken"), "FAILED", "name_taken"),
        ((STEP + SOLUTION).replace("step", "hidden"), "FAILED", "name_taken"),
        ((STEP + SOLUTION).replace("step", "target"), "FAILED", "name_taken"),
        ('macro "one" : term => `(1)\n' + STEP.replace("1", "one") + SOLUTION, "FAILED", "unpublishable"),
        (changed + STEP + SOLUTION.replace(":= ", ":= have _ := odd; "), "FAILED", "changed_meaning"),
    ]
    for code, *expected in cases:
        done = reduce(target, code)
        assert [done["status"], done["error_code"], done["lemmas"], stored()] == [*expected, [], before], done
    assert reduce(target, STEP + SOLUTION, lemmas=[{"theorem_name": "stpe"}])["error_code"] == "unknown_lemma"


def test_a_name_that_is_taken_while_lean_runs_undoes_it_all(solver, starter, judge):
    target = solver.pose("target", CLAIM)
    code = "theorem first : True := sorry\n" + STEP + SOLUTION.replace(":= ", ":= have _ := first; ")
    reply = solver.client.post("/reduce", {"theorem_id": target["theorem_id"], "code": code}).json()
    job = jobs.claim(starter.pk)
    write = jobs.kinds[job.kind].run(job, judge)
    make_theorem("step", creator=UserFactory())
    before = stored()
    jobs.finish(job, write)
    assert (solver.client.get(f"/reductions/{reply['id']}").json()["error_code"], stored()) == ("name_taken", before)


def test_the_lemmas_of_a_private_theorem_are_private(solver, reduce):
    code = "\ufeff" + (STEP + SOLUTION).replace("\n", "\r\n")
    done = reduce(solver.pose("target", CLAIM, private=True), code)
    assert done["status"] == "SKETCH_ACCEPTED"
    assert Submission.objects.get().is_private
    assert list(Theorem.objects.values_list("is_private", flat=True)) == [True, True]
    assert reduce(solver.pose("shown", CLAIM), code)["error_code"] == "private_import"


SHAPES = """/-! Shapes. -/
noncomputable section
namespace Geo.Flat
structure Point (α : Type _) where
  x : α
  deriving DecidableEq
instance : Add (Point Nat) := ⟨fun a b => ⟨a.x + b.x⟩⟩
end Flat
mutual
  def even : Nat → Bool | 0 => true | n + 1 => odd n
  def odd : Nat → Bool | 0 => false | n + 1 => even n
end
scoped prefix:max "√" => even
def pick : Nat := Classical.choice ⟨0⟩
end Geo
theorem earlier : Geo.even 2 = true := by simp [Geo.even, Geo.odd]
section
variable {α : Type _} [Inhabited α] (p : Geo.Flat.Point α) (h : p.x = default)
include h
open Geo in
theorem eq (o : Option Nat) (q : Flat.Point Nat) (a : Array Nat) (i : Nat) (hi : i + 1 < a.size) : True := by
  let n := (q + q).x
  have : (match o with | some m => m | none => n) ≥ 0 ∧ √pick = √pick := sorry
  have : (match o with | some m => m | none => 1) ≥ (⟨i, by omega⟩ : Fin a.size).val * 0 := sorry
  trivial
end
theorem solution : 1 = 1 := have _ := eq (⟨0⟩ : Geo.Flat.Point Nat) rfl; by sorry
"""


def test_what_extraction_gives_can_be_reduced(solver, check, reduce):
    target = solver.pose("shapes", ": 1 = 1")
    checked = check(theorem_id=target["theorem_id"], code=SHAPES, extract=True)
    assert [each["reason"] for each in checked.get("holes", [])] == [""] * 3, checked
    done = reduce(target, checked["extracted"])
    assert done["status"] == "SKETCH_ACCEPTED", done["error_message"]
    assert [each["theorem_name"] for each in done["lemmas"]] == ["eq_1", "eq_2", "shapes_1"]
    assert "earlier" not in Theorem.objects.get(status="Definition").preamble


def test_a_check_and_a_reduction_say_that_their_sketch_is_dead(solver, check, reduce):
    target, step = solver.pose("goal", CLAIM), solver.pose("step", "(n : Nat) : n < n + 1")["theorem_id"]
    sketch = {"theorem_id": target["theorem_id"], "code": f"import Theorems.Thm_step\n{SOLUTION}"}
    assert check(**sketch)["dead"] is False
    solver.client.patch(f"/theorems/{step}", {"deprecated": True})
    for reply in (check(**sketch), reduce(target, STEP + SOLUTION)):
        assert (reply["status"], reply["dead"]) == ("SKETCH_ACCEPTED", True)
        assert reply["dead_lemmas"] == [{"theorem_id": step, "theorem_name": "step", "reason": "deprecated"}]
