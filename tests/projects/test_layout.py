import json
import subprocess
import uuid

import pytest

from lean_worker import lakefiles
from lean_worker.errors import Rejection
from projects import layout
from projects.pushing import opening
from tests.projects.factories import DEMO, TOML, make_project, make_push
from tests.theorems.projects import write
from theorems.models import Environment

OPEN = "import Lake\nopen Lake DSL\n"

LAKEFILE_TOML = """
name = "demo"
srcDir = "src"
testDriver = "Tests"
moreLeanArgs = ["-DmaxRecDepth=600", "-D", "autoImplicit=true", "--tstack=9000"]
[leanOptions]
autoImplicit = false
weak.linter.style = true
[[lean_lib]]
name = "Demo"
leanOptions = [["maxHeartbeats", 9000]]
[[lean_lib]]
name = "Extra"
srcDir = "./more"
globs = ["Élan.*", "Notes.+"]
[[lean_lib]]
name = "Tests"
globs = "Tests.+"
[[lean_exe]]
name = "demo-tool"
root = "Main"
"""
LAKEFILE_LEAN = f"""{OPEN}
abbrev linters : Array LeanOption := #[⟨`linter.style, true⟩]
/-- lean_lib InAComment -/
abbrev shared := #[⟨`autoImplicit, false⟩] ++ linters.map fun s ↦ {{ s with name := `weak ++ s.name }}
def arguments := #["-DmaxRecDepth=600", "-D", "autoImplicit=true"].push "--tstack=9000"
macro "here%" : term => `("a")
def unused : String := here%
package "demo" {{ srcDir := "src"; moreLeanArgs := arguments; leanOptions := shared }}
meta if get_config? env = some "dev" then lean_lib Docs
@[default_target] lean_lib Demo where
  leanOptions := #[{{ name := `maxHeartbeats, value := .ofNat 9000 }}]
lean_lib Extra where
  srcDir := "." / "more"
  globs := if get_config? small |>.isSome then #[] else #[`Élan.*, .submodules `Notes]
@[test_driver] lean_lib Tests where globs := #[Glob.submodules `Tests]
lean_exe «demo-tool» where root := `Main
script greet do return 0
"""
MODULES = {
    "src/Demo.lean": ("Demo", True),
    "src/Demo/Basic.lean": ("Demo.Basic", False),
    "src/Demo/1.2 x.lean": ("Demo.«1.2 x»", False),
    "src/more/Élan.lean": ("Élan", True),
    "src/more/Élan/群.lean": ("Élan.«群»", True),
    "src/more/Notes/a-b/α₁.lean": ("Notes.«a-b».α₁", True),
    "src/Tests/One.lean": ("Tests.One", False),
    "src/Main.lean": ("Main", False),
}
STRAYS = ["Demo.lean", "src/Scratch.lean", "src/more/Notes.lean", "src/Tests.lean", "src/more/Extra/A.lean"]


@pytest.fixture
def read(judge, starter, user):
    project = make_project(user, starter)
    return lambda files: layout.read(judge, make_push(project, files))


@pytest.fixture
def refusal(read):
    def refusal(files):
        with pytest.raises(Rejection) as raised:
            read(files)
        return raised.value.detail

    return refusal


@pytest.mark.parametrize("lakefile", [{"lakefile.toml": LAKEFILE_TOML}, {"lakefile.lean": LAKEFILE_LEAN}])
def test_modules_and_options_are_those_of_lake(read, lakefile, installation, tmp_path):
    files = dict.fromkeys([*MODULES, *STRAYS], "") | lakefile
    sources = read({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()})
    assert {each.file.path: (each.module, each.is_target) for each in sources} == MODULES
    options = {each.module: each.options for each in sources}
    assert options["Élan"] == {"maxRecDepth": 600, "autoImplicit": False, "weak.linter.style": True}
    assert options["Demo.Basic"] == options["Élan"] | {"maxHeartbeats": 9000}

    write(tmp_path, files)
    lake = [installation.toolchain.root / "bin/lake", "query", "Demo:modules", "Extra:modules"]
    named = subprocess.run(lake, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert set(named.splitlines()) == {each.module for each in sources if each.is_target}


def test_a_library_outside_the_default_targets_may_lack_its_files(read):
    lakefile = f'defaultTargets = ["Demo"]\n{TOML}[[lean_lib]]\nname = "Gone"'
    assert [each.module for each in read(DEMO | {"lakefile.toml": lakefile})] == ["Demo"]


def test_a_lakefile_is_not_run_and_is_parsed_once(read, monkeypatch):
    text = f"{OPEN}#eval IO.Process.exit 1\npackage demo\nlean_lib Demo -- {uuid.uuid4()}"
    files = {"lakefile.lean": text, "lakefile.toml": "ignored, as by Lake", "Demo.lean": ""}
    assert [each.module for each in read(files)] == ["Demo"]
    monkeypatch.delattr(lakefiles, "parse")
    assert [each.module for each in read(files)] == ["Demo"]


DOUBLING = "def a0 := #[`A]\n" + "".join(f"def a{n + 1} := a{n} ++ a{n}\n" for n in range(60))


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("lakefile.toml", "name = ", "lakefile.toml: Invalid value"),
        ("lakefile.toml", TOML + "roots = [1]", "roots must be an array of strings"),
        ("lakefile.toml", TOML + 'globs = ["a b"]', "'a b' is not the name of a module"),
        ("lakefile.toml", TOML + "leanOptions.x = 1.5", "the option x must be"),
        ("lakefile.toml", TOML + 'srcDir = "../up"', "The library Demo needs the file ../up/Demo.lean"),
        ("lakefile.toml", 'name = "demo"', "no `lean_lib`"),
        ("lakefile.lean", OPEN + "lean_lib Demo where\n  roots := #[", "lakefile.lean, line 4: unexpected end"),
        (
            "lakefile.lean",
            OPEN + "def r := run_io pure #[]\nlean_lib Demo where roots := r",
            "line 3: cannot work out",
        ),
        ("lakefile.lean", OPEN + DOUBLING + "lean_lib Demo where roots := a60", "cannot work out"),
        ("lakefile.lean", OPEN + "def x := " + "(" * 3000 + "1" + ")" * 3000, "nested too deeply"),
        ("lakefile.lean", OPEN + "lean_lib Demo\n\nlean_libb Typo", "lakefile.lean, line 5"),
        ("lake-manifest.json", '{"packages": [1]}', "lake-manifest.json is not a manifest"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_is_named(refusal, path, text, said):
    assert said in refusal(DEMO | {path: text})


def manifest(**revisions):
    return {
        "lake-manifest.json": json.dumps({"packages": [{"name": name, "rev": rev} for name, rev in revisions.items()]})
    }


def add_environment(revision, lean_version, library):
    return Environment.objects.create(
        revision=revision, display_name="Other", lean_version=lean_version, library_name=library, roots=[]
    )


def test_a_toolchain_is_named_with_the_environment_that_has_it(read, refusal, starter):
    assert read(DEMO | {"lean-toolchain": f"{starter.toolchain}\r\n"})
    old = DEMO | {"lean-toolchain": "leanprover/lean4:v4.20.0"}
    assert "asks for leanprover/lean4:v4.20.0" in refusal(old)
    assert "No environment here has that" in refusal(old)
    add_environment("b" * 40, "4.20.1", "")
    assert f"push with `--env {'b' * 12}`" in refusal(old)


def test_a_dependency_counts_once_it_is_imported(judge, starter, user):
    def opened(**texts):
        sources = {"Demo.lean": "import Demo.A\nimport Std"} | {f"Demo/{key}.lean": text for key, text in texts.items()}
        return opening.modules_of(make_push(project, DEMO | manifest(mathlib="c" * 40) | sources), judge)

    project = make_project(user, starter)
    assert len(opened(A="", Unused="import Mathlib")) == 2
    with pytest.raises(Rejection, match=f"imports Mathlib.Tactic, .* depends on mathlib at {'c' * 40}. No environment"):
        opened(A="import Mathlib.Tactic")
    add_environment("c" * 40, starter.lean_version, "mathlib")
    add_environment("b" * 40, starter.lean_version, "mathlib")
    with pytest.raises(Rejection, match=f"--env {'c' * 12}"):
        opened(A="import Mathlib.Tactic")


def test_a_revision_comes_from_the_manifest_or_else_the_lakefile(read, refusal, starter):
    Environment.objects.update(library_name="mathlib")
    require = f'{OPEN}require mathlib from git "https://example.org/mathlib" @ "{"d" * 40}"\nlean_lib Demo'
    files = DEMO | {"lakefile.lean": require}
    assert f"depends on mathlib at {'d' * 40}, and" in refusal(files)
    assert read(files | manifest(mathlib=starter.revision))
    assert read(DEMO | {"lakefile.toml": TOML + '[[require]]\nname = "mathlib"\nrev = "v4.33.0"'})
