import pytest

from tests.factories import UserFactory
from tests.lean import Solver
from tests.processes import eventually
from theorems.declarations import libraries, signatures
from theorems.models import Signature, Theorem

SHAPES = """
inductive Shape | dot | pair (a b : Shape)
def Shape.label : Shape → String := fun _ => "two\\nlines $ "
def twice (n : Nat) : Nat := 2 * n
"""


@pytest.fixture
def solver(solver, starter, django_capture_on_commit_callbacks):
    """Lean's own libraries are read once on a host, which takes a minute."""
    libraries.index(starter)
    work = solver.work

    def work_and_commit():
        with django_capture_on_commit_callbacks(execute=True):
            work()

    solver.work = work_and_commit
    return solver


def found(solver, **query):
    return solver.client.get("/declarations", query).json()["declarations"]


def test_leans_own_libraries(solver):
    (first, *_) = found(solver, q="Nat.gcd_comm")
    assert (first["type"], first["module"]) == ("(m n : Nat) : m.gcd n = n.gcd m", "Init.Data.Nat.Gcd")
    assert "Nat.gcd_dvd_left" in [each["name"] for each in found(solver, uses="Nat.gcd", concludes="Dvd.dvd")]
    assert "Nat.gcd" in [each["name"] for each in found(solver, q="greatest common divisor")]
    assert "Option.some.injEq" not in [each["name"] for each in found(solver, q="Option.some.injEq")]


def test_published_work_is_found_by_its_type_at_once_and_after_an_upgrade(solver):
    solver.define("shapes", SHAPES)
    solver.pose("Twice.big", "(n : Nat) (h : 0 < n) : n ∣ twice n", preamble="import Definitions.Def_shapes")
    for _ in range(2):
        (theorem,) = found(solver, uses="twice,LT.lt", concludes="Dvd.dvd")
        assert (theorem["module"], theorem["status"]) == ("Theorems.Thm_Twice_big", "Open")
        assert found(solver, uses="twice", concludes="LT.lt") == []
        for query in ({"q": "Shape.pair"}, {"uses": "Shape", "concludes": "String"}):
            assert [each["module"] for each in found(solver, source="platform", **query)] == ["Definitions.Def_shapes"]
        Signature.objects.all().delete()
        signatures.index(Theorem.objects.all())


def test_a_definition_shows_the_type_of_what_was_asked_for_and_not_its_file(solver):
    solver.define("shapes", f"{SHAPES}private def hidden := 0\ndef twiceOver : Bool := true")

    def shown(**query):
        (each,) = found(solver, source="platform", **query)
        assert (each["module"], each["status"]) == ("Definitions.Def_shapes", "Definition")
        return each["name"], each["type"]

    assert shown(q="twice") == shown(concludes="Nat") == ("twice", "Nat → Nat")
    assert shown(q="over twice") == ("twiceOver", "Bool")
    assert shown(q="Shape.pair") == ("Shape.pair", "Shape → Shape → Shape")
    assert shown(uses="Shape", concludes="String") == ("Shape.label", "Shape → String")
    name, listed = shown(q="shapes")
    assert (name, sorted(listed.splitlines())) == (
        "shapes",
        [
            "Shape : Type",
            "Shape.dot : Shape",
            "Shape.label : Shape → String",
            "Shape.pair : Shape → Shape → Shape",
            "twice : Nat → Nat",
            "twiceOver : Bool",
        ],
    )


def test_each_of_hundreds_of_declarations_has_its_type(solver):
    solver.define("many", "".join(f"def f{n} : Fin {n + 1} := 0\n" for n in range(300)))
    assert [each["type"] for each in found(solver, source="platform", q="f99")] == ["Fin (100 : Nat)"]


def test_an_unknown_constant_names_its_import(solver, api):
    solver.define("shapes", SHAPES)
    solver.define("hidden", "def secret := 1", private=True)
    Solver(api(UserFactory()), solver.work).define("theirs", "def foreign := 1", private=True)
    target = solver.pose("target", ": True")
    uses = ["twice", "Shape.dot", "Std.HashMap Nat Nat", "secret", "foreign", "target"]
    code = "".join(f"#check {each}\n" for each in uses)
    message = solver.prove(target, code)["error_message"]
    assert message.count("add `import Definitions.Def_shapes`") == 2
    assert "To use `Std.HashMap`, add `import Std.Data.HashMap.Basic`" in message
    assert message.count("add `import") == 3

    for form in ({}, {"theorem_id": target["theorem_id"]}):
        check = solver.client.post("/check", {"code": code, "wait": 0} | form).json()["id"]
        solver.work()
        message = solver.client.get(f"/checks/{check}").json()["error_message"]
        assert ("Def_hidden" in message, "Def_theirs" in message, "Thm_target" in message) == (True, False, not form)

    def errors(**fields):
        return solver.pose("draft", ": secret = 1 ∧ foreign = 1", **fields)["error_message"]

    assert "add `import" not in errors()
    assert (errors(private=True).count("add `import"), "Def_hidden" in errors(private=True)) == (1, True)


@pytest.mark.parametrize("module", ["Theorems.Thm_A.b", "Theorems.A.b", "Theorems.«Thm_A.b»"])
def test_a_module_with_a_dot_is_respelled(solver, module):
    verdict = solver.prove(solver.pose("target", ": True"), f"import {module}")
    assert verdict["error_message"].startswith(f"unknown import: {module}. ")
    assert verdict["error_message"].endswith("write `import Theorems.Thm_A_b`.")


def test_a_proof_of_the_opposite_says_how_to_send_it(solver):
    false, true = solver.pose("wrong", "(n : Nat) : 0 < n"), solver.pose("right", ": 0 < 1")
    negation = solver.prove(false, "theorem solution : ¬ ∀ n : Nat, 0 < n := fun h => Nat.lt_irrefl 0 (h 0)")
    assert (negation["status"], negation["error_message"][-18:]) == ("WA", "set to `disprove`.")
    itself = solver.prove(true, "theorem solution : 0 < 1 := by decide", proof_type="disprove")
    assert (itself["status"], itself["error_message"][-15:]) == ("WA", "set to `prove`.")
    other = solver.prove(false, "theorem solution : ¬ 1 < 0 := by decide")
    assert (other["status"], "proof_type" in other["error_message"]) == ("WA", False)


def test_a_server_indexes_by_itself(live):
    client = live.client()
    reply = eventually(lambda: "warning" not in (r := client.get("/declarations?q=Nat.gcd_comm").json()) and r, 900)
    assert reply["declarations"][0]["name"] == "Nat.gcd_comm"
