"""A spare and a batch give what a cold start gives: the same verdict, the same messages and the same export."""

import random
import subprocess
from collections import Counter
from contextlib import closing, nullcontext

import pytest

from lean_worker import names
from lean_worker.errors import Rejection, Undecided
from lean_worker.judge import Judge, Published
from lean_worker.limits import Limits
from lean_worker.sources import Draft
from tests.lean_worker.conftest import Shelf
from tests.test_verdicts import CASES

GRAFTED = {"ready", "loading", "snapshot"}


class AllWays:
    """A judge that does everything cold, in one long batch and in a spare, and holds the outcomes equal."""

    def __init__(self, judge, cold):
        self._ways = [(cold, None), (judge, "all cases"), (judge, None)]
        self.starts, self.batch_starts = Counter(), Counter()
        self.platform_imports = judge.platform_imports

    def publish(self, *arguments, **options):
        return self._all("publish", arguments, options)

    def judge(self, *arguments, **options):
        return self._all("judge", arguments, options)

    def _all(self, method, arguments, options):
        seen = []
        for judge, key in self._ways:
            exports, starts = [], judge.serve("")
            with pytest.MonkeyPatch.context() as patch, judge.batch(key) if key else nullcontext():
                patch.setattr(judge.checker, "judge", recording(judge.checker.judge, exports))
                try:
                    outcome = getattr(judge, method)(*arguments, **options)
                except Rejection as rejection:
                    outcome = rejection
            seen.append((comparable(outcome), exports))
            assert seen[-1] == seen[0]
            self.batch_starts.update(starts if key else [])
        self.starts.update(starts)
        if isinstance(outcome, Rejection):
            raise outcome
        return outcome


def recording(check, exports):
    return lambda target, imports, export, *rest, **options: (
        exports.append(export) or check(target, imports, export, *rest, **options)
    )


def comparable(outcome):
    if isinstance(outcome, Published):
        return outcome.frozen, outcome.checked_statement, outcome.diagnostics
    if isinstance(outcome, Rejection):
        # A crash's last words hold addresses.
        return outcome.code, isinstance(outcome, Undecided) or outcome.detail, outcome.diagnostics
    return outcome


@pytest.fixture(scope="module")
def cold(judge, tmp_path_factory):
    with closing(Judge(judge.installation, Limits(spares=0), tmp_path_factory.mktemp("cold"))) as cold:
        cold.cache = judge.cache
        yield cold


@pytest.fixture
def shelf(judge, cold, monkeypatch):
    monkeypatch.setattr(judge.spares, "is_forced", True)
    return Shelf(AllWays(judge, cold))


@pytest.mark.parametrize("case", CASES)
def test_a_verdict_case(shelf, case):
    for template in CASES[case]:
        step = {key: value.replace("§", "") if isinstance(value, str) else value for key, value in template.items()}
        try:
            take(shelf, step)
        except Rejection:
            continue
    assert not shelf.judge.starts.keys() & {"new_base", "off"}


def take(shelf, step):
    """Leaves out the steps that the platform refuses before Lean is asked."""
    text = step.get("code") or step.get("preamble", "")
    if not set(shelf.judge.platform_imports(text)) <= shelf.published.keys() or step.get("expect") == "REFUSED":
        return
    match step:
        case {"problem": name} if names.theorem_module(name) not in shelf.published:
            shelf.publish(Draft.problem(names.theorem_module(name), name, text, step["statement"]))
        case {"definition": name} if names.definition_module(name) not in shelf.published:
            shelf.define(name, text)
        case {"prove": name} | {"disprove": name} if names.theorem_module(name) in shelf.published:
            shelf.prove(name, text, disproof="disprove" in step)


# What a module may declare. § is its number, and ¶ a priority.
ENTRIES = [
    "instance (priority := ¶) ranked§ : Inhabited Nat := ⟨§⟩",
    "instance tied§ : Inhabited Int := ⟨§⟩",
    "scoped instance (priority := ¶) scoped§ : Inhabited Int := ⟨50 + §⟩",
    "local instance (priority := high) local§ : Inhabited Nat := ⟨90 + §⟩",
    "@[simp ¶] theorem step§ (n : Nat) : f§ (n + 1) = f§ n := rfl",
    "@[scoped simp] theorem start§ : f§ 0 = § := rfl",
    "attribute [local simp] f§\nattribute [-simp] Nat.mul_one",
    'notation (name := rankedHole§) (priority := ¶) "⟪⟫" => 20 + §',
    'scoped notation (name := scopedHole§) (priority := 9000§) "⟪⟫" => 50 + §',
    'local notation (name := localHole§) (priority := high) "⟪⟫" => 90 + §',
    "@[ext] structure Pair§ where\n  left : Nat\n  right : Nat := §\n  deriving Repr, DecidableEq",
    "class Kind§ (α : Type) where\n  size : Nat\n@[default_instance] instance : Kind§ Nat := ⟨§⟩",
    '/-- Number §. -/\n@[reducible, deprecated Nat.zero (since := "now")] def old§ := §',
    "@[irreducible] def sealed§ := §\nprotected def hidden§ := §\nprivate def secret := §",
    "@[grind =] theorem ground§ : f§ 0 = § := rfl",
    "theorem unfolded§ : List.range 0 = [] := by rw [List.range, List.range.loop]",
]

# It prints what the imports have left in the environment, and then uses some of it.
PROBE = """
open Lean in
run_meta do
  let env ← getEnv
  let ours := (env.header.moduleNames.zipIdx.filter (·.1.getRoot == `Definitions))
  logInfo m!"{ours} {hash env.header.moduleNames} {env.constants.map₁.size} {env.const2ModIdx.size}"
  for (_, index) in ours do
    let facts ← env.header.moduleData[index]!.constNames.mapM fun name => do
      return s!"{name} {(env.getModuleIdxFor? name).map (·.toNat)} {hash (← getConstInfo name).type} \\
        {← Meta.isInstance name} {← Meta.isMatcher name} {repr (← getReducibilityStatus name)} {isProtected env name} \\
        {isClass env name} {isStructure env name} {env.isNamespace name} {← findDocString? env name}"
    logInfo m!"{hash facts}"
  let sizes := (← persistentEnvExtensionsRef.get).map fun extension =>
    ((extension.toEnvExtension.getState (asyncMode := .sync) env).importedEntries.map (·.size))
  logInfo m!"{hash sizes} {hash ((← Meta.getSimpTheorems).post.values.map (·.origin.key))}"
  logInfo m!"{hash ((← Meta.getGlobalInstancesIndex).values.map (·.val))}"
#eval ((default : Nat), (default : Int), ⟪⟫)
open Shared
#eval ((default : Nat), (default : Int), ⟪⟫)
"""


def module_text(generator, number):
    imports = generator.sample(range(number), min(number, generator.randint(0, 2)))
    lines = ["import Lean", *(f"import Definitions.Def_g{each}" for each in imports), "namespace Shared"]
    lines += ["def f§ : Nat → Nat | 0 => § | n + 1 => f§ n", 'notation (name := hole§) (priority := 1§) "⟪⟫" => §']
    lines += [*generator.sample(ENTRIES, 8), "end Shared", "export Shared (f§)"]
    return "\n".join(lines).replace("¶", f"{generator.choice([1, 10, 50])}0§").replace("§", str(number))


@pytest.mark.parametrize("seed", range(2))
def test_a_random_graph_of_imports(shelf, seed):
    generator = random.Random(seed)
    shelf.pose("truth", ": True")
    for number in range(5):
        shelf.define(f"g{number}", module_text(generator, number))
    for size in (1, 3, 5):
        chosen = generator.sample(range(5), size)
        header = "".join(f"import Definitions.Def_g{each}\n" for each in chosen)
        uses = "".join(f"theorem use{each} : f{each} 1 = {each} := by simp? [Shared.f{each}]\n" for each in chosen)
        assert shelf.prove("truth", header + PROBE + uses + "theorem solution : True := trivial").diagnostics
    assert shelf.judge.starts.keys() <= GRAFTED
    assert shelf.judge.batch_starts.keys() == {"batch"}


@pytest.mark.parametrize(
    ("one", "other", "is_refused"),
    [
        ("theorem twin : 2 = 2 := rfl", "theorem twin : 2 = 2 := by decide", False),
        ("theorem twin : 2 = 2 := rfl", "theorem twin : 3 = 3 := rfl", True),
        ("def twin := 2", "def twin := 2", True),
        ("private def twin := 2", "private def twin := 3", False),
    ],
)
def test_a_name_that_two_imports_declare(shelf, one, other, is_refused):
    shelf.pose("truth", ": True")
    shelf.define("one", one)
    shelf.define("other", other)
    code = "import Definitions.Def_other import Definitions.Def_one\ntheorem solution : True := trivial\n"
    with pytest.raises(Rejection, match="compile_error") if is_refused else nullcontext():
        shelf.prove("truth", code + ("" if "private" in one else "#print twin"))
    assert shelf.judge.starts["clash"] == shelf.judge.batch_starts["clash"] == is_refused


def test_metaprograms_that_change_under_one_name(shelf):
    shelf.pose("truth", ": True")
    for number in (1, 2):
        code = f"""import Lean
def chosen := {number}
macro "chosen%" : term => pure (Lean.quote chosen)
elab "say_chosen" : tactic => Lean.logInfo m!"{{chosen}}"
theorem unused (h : 1 = 1) : chosen% = {number} := by say_chosen; rfl
"""
        assert shelf.define("macros", code, allow_metaprograms=True).frozen.has_metaprograms
        shelf.pose("chosen_is", f": chosen% = {number}", "import Definitions.Def_macros")
        proof = "import Definitions.Def_macros\ntheorem solution : chosen% = chosen% := by say_chosen; rfl"
        assert shelf.prove("chosen_is", proof).diagnostics[0].message == str(number)
    with pytest.raises(Rejection, match="compile_error"):
        shelf.define(
            "broken", 'macro "broken%" : term => `(0)\ndef broken : String := broken%', allow_metaprograms=True
        )
    assert shelf.judge.batch_starts.keys() == {"batch"}


def test_a_module_with_an_initializer_serves_only_its_importers(shelf):
    shelf.define("sets", "import Lean\nregister_simp_attr mine")
    shelf.define("two", "import Definitions.Def_sets\ndef two := 2\n@[mine] theorem two_eq : two = 2 := rfl")
    shelf.define("other", "import Lean\ndef other := 2")
    shelf.pose("two_is", ": two = 2", "import Definitions.Def_two")
    proof = "theorem solution : two = 2 := by simp only [mine]"
    shelf.prove("two_is", f"import Definitions.Def_two\n{proof}")
    shelf.prove("two_is", f"import Definitions.Def_other\nimport Definitions.Def_two\n{proof}")
    shelf.prove("two_is", f"import Definitions.Def_two\nimport Definitions.Def_other\n{proof}")
    with pytest.raises(Rejection, match="compile_error"):
        shelf.define("stranger", "import Lean\n@[mine] theorem stranger : 2 = 2 := rfl")
    assert shelf.judge.batch_starts.keys() == {"batch"}


def test_library_search_knows_each_file_s_own_imports(shelf):
    shelf.pose("truth", ": True")
    for name in ("first", "second"):
        shelf.define(name, f"def Odd{name} (n : Nat) := ∃ k, n = 2 * k + 1\ntheorem {name} : Odd{name} 7 := ⟨3, rfl⟩")
        search = f"example : Odd{name} 7 := by exact?\ntheorem solution : True := trivial"
        assert (
            f"exact {name}" in shelf.prove("truth", f"import Definitions.Def_{name}\n{search}").diagnostics[0].message
        )
    assert shelf.judge.batch_starts.keys() == {"batch"}


@pytest.mark.parametrize(
    "code",
    [
        'import Definitions.Def_counted\nmacro "one%" : term => `(1)\ntheorem more : counted ≤ max 2 one% := by decide',
        'module\nimport Lean\nmacro "one%" : term => `(1)\npublic theorem more : one% ≤ max 2 1 := by decide',
        "import Lean\ninitialize seen : IO.Ref Nat ← IO.mkRef 0",
    ],
)
def test_every_way_writes_the_compiled_files_that_plain_lean_does(judge, cold, tmp_path, code):
    shelf = Shelf(judge)
    shelf.define("counted", "def counted := 1\ntheorem counted_pos : 0 < counted + 1 := Nat.succ_pos _")
    judge.cache.link(shelf.refs, tmp_path)
    (tmp_path / "Definitions/Def_more.lean").write_text(code)
    lean = [judge.installation.toolchain.root / "bin/lean", "-DautoImplicit=false", "Definitions/Def_more.lean"]
    subprocess.run([*lean, "-o", "Module.olean"], cwd=tmp_path, env={"LEAN_PATH": "."}, check=True)
    plain = {file.name: file.read_bytes() for file in tmp_path.glob("Module.*")}
    given = Draft.definition("Definitions.Def_more", code), shelf.imports(*judge.platform_imports(code))
    with judge.batch("bytes"):
        in_batch = judge.publish(*given, allow_metaprograms=True)
    assert in_batch.build == cold.publish(*given, allow_metaprograms=True).build
    assert in_batch.build == judge.publish(*given, allow_metaprograms=True).build
    assert in_batch.build.files == plain
