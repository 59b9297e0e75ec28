"""Each hostile file is bounded, so that it stops by itself if a guard fails."""

import os
import socket
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import psutil
import pytest
from django.conf import settings

from lean_worker import messages, self_test
from lean_worker.errors import Rejection, SetupError
from lean_worker.judge import Judge
from lean_worker.limits import MIB, Limits
from lean_worker.sandbox import system_calls
from lean_worker.sandbox.base import Command
from lean_worker.sandbox.bubblewrap import Bubblewrap
from lean_worker.spares.pool import Spares
from prove2me.runtime import programs
from tests.lean_worker.conftest import Shelf

PROOF = "theorem solution : True := trivial\n"


def running(program):
    return "#eval show IO Unit from do\n" + "".join(f"  {line}\n" for line in program.strip().splitlines()) + PROOF


@pytest.fixture(scope="module")
def shelves(installation, request):
    """Gives the shelf of a meter under bubblewrap, or that of "oci". Where this user can have no cgroup, both watch."""
    installations = {
        "cgroup": lambda: installation,
        "watch": lambda: replace(installation, runner=Bubblewrap(programs.bubblewrap(), use_cgroups=False)),
        "oci": lambda: request.getfixturevalue("contained"),
    }

    @cache
    def shelf_of(kind):
        judge = Judge(installations[kind](), Limits(), settings.DATA_DIR / "cache")
        shelf = Shelf(judges.enter_context(closing(judge)))
        shelf.pose("goal", ": True")
        return shelf

    with ExitStack() as judges:
        yield shelf_of


@pytest.fixture(params=["cgroup", "oci"])
def kind(request):
    return request.param


@pytest.fixture
def shelf(shelves, kind):
    return shelves(kind)


def printed(shelf, program):
    return "\n".join(each.message for each in shelf.prove("goal", running(program)).diagnostics)


def test_the_worker_s_environment_is_not_readable(shelf, monkeypatch):
    monkeypatch.setenv("WORKER_SECRET", "hunter2")
    seen = printed(
        shelf,
        """
for entry in ← System.FilePath.readDir "/proc" do
  if entry.fileName.isNat then
    for file in ["environ", "cmdline"] do
      if let .ok text ← (IO.FS.readFile (entry.path / file)).toBaseIO then IO.println s!"{entry.fileName} {text}"
""",
    )
    assert "LEAN_PATH" in seen
    assert "hunter2" not in seen
    assert "PROVE2ME_HOME" not in seen
    assert str(settings.DATA_DIR) not in seen


def test_only_the_toolchain_and_the_job_s_own_imports_are_there(shelf, kind):
    shelf.define("wanted", "def wanted := 1")
    shelf.define("hidden", "def hidden := 2")
    program = f"""
IO.println (← System.FilePath.pathExists "{settings.DATA_DIR}")
IO.println ((← System.FilePath.readDir "/").map (·.fileName))
IO.println (← System.FilePath.walkDir "/job")
"""
    (report,) = shelf.prove("goal", "import Definitions.Def_wanted\n" + running(program)).diagnostics
    data_folder, root, job = report.message.splitlines()
    assert data_folder == "false"
    allowed = {"dev", "proc", "tmp", "job", "toolchain", "programs", "lib", "lib64", "usr"}
    if kind == "oci":  # an engine describes the container to itself
        allowed |= {"warden", "sys", "etc", "run", ".dockerenv"}
    assert set(root.strip("#[]").split(", ")) <= allowed
    assert "Def_wanted.olean" in job
    assert "hidden" not in job
    assert "Thm_goal" not in job


def test_only_scratch_is_writable(shelf, kind):
    shelf.define("shared", "def shared := 1")
    paths = ["/tmp/x", "/x", "/dev/x", "/dev/shm/x", "/job/x", "/toolchain/lib/x", "/programs/x", "/proc/self/comm"]
    paths.append("/job/imports/Definitions/Def_shared.olean")
    program = f"""
for path in {str(paths).replace("'", '"')} do
  if (← (IO.FS.writeFile path "x").toBaseIO).isOk then IO.println path
"""
    (report,) = shelf.prove("goal", "import Definitions.Def_shared\n" + running(program)).diagnostics
    # No engine can make /proc read-only, so there a process may rename itself.
    assert report.message.split() == ["/tmp/x", *(["/proc/self/comm"] if kind == "oci" else [])]


@contextmanager
def limited(judge, limits, folder, *, in_spare=True):
    """The judge compiles under other limits. Gives the sandboxes that it starts, which are the job's alone."""
    sandboxes = []

    class Recording:
        def start(self, command):
            sandboxes.append(judge.installation.runner.start(command))
            return sandboxes[-1]

    spares = Spares(replace(judge.installation, runner=Recording()), limits, folder, folder)
    spares.is_forced = in_spare
    with closing(spares), pytest.MonkeyPatch.context() as patch:
        patch.setattr(spares, "_stock", lambda: True)
        patch.setattr(judge, "limits", limits)
        patch.setattr(judge, "spares", spares)
        yield sandboxes


def test_scratch_has_a_size(shelf, tmp_path):
    program = """
let block := ByteArray.mk (Array.replicate 1000000 0)
let outcome ← (show IO Unit from do for i in [0:20] do IO.FS.writeBinFile s!"/tmp/fill{i}" block).toBaseIO
for i in [0:4] do IO.FS.removeFile s!"/tmp/fill{i}"
if let .error fault := outcome then IO.println fault
"""
    with limited(shelf.judge, Limits(scratch_bytes=4 * MIB), tmp_path):
        assert "no space left" in printed(shelf, program).lower()


def test_a_listener_on_loopback_is_out_of_reach(shelf, installation, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        code = "import Std.Internal.UV\nopen Std.Internal.UV Std.Net\n" + running(f"""
let client ← TCP.Socket.new
let outcome ← client.connect (.v4 ⟨.ofParts 127 0 0 1, {listener.getsockname()[1]}⟩)
IO.println (← IO.wait outcome.result!).isOk
""")
        assert [each.message.strip() for each in shelf.prove("goal", code).diagnostics] == ["false"]
        with pytest.raises(BlockingIOError):
            listener.accept()
        # The same file does connect when nothing holds it back.
        (tmp_path / "Probe.lean").write_text(code)
        lean = installation.toolchain.root / "bin/lean"
        assert subprocess.check_output([lean, tmp_path / "Probe.lean"], text=True).strip() == "true"
        listener.accept()[0].close()


def test_a_detached_child_does_not_outlive_the_step(shelf):
    marker = uuid.uuid4().hex
    program = f"""
IO.FS.writeFile "/tmp/{marker}.lean" "def main : IO Unit := do IO.FS.writeFile \\"/tmp/up\\" \\"\\"; IO.sleep 60000"
discard <| IO.Process.spawn
  {{ cmd := "lean", args := #["--run", "/tmp/{marker}.lean"], setsid := true, stdout := .null, stderr := .null }}
for _ in [0:600] do
  unless ← System.FilePath.pathExists "/tmp/up" do IO.sleep 50
IO.println (← System.FilePath.pathExists "/tmp/up")
"""
    assert printed(shelf, program).strip() == "true"
    shelf.judge.spares.settle()  # it has been killed, and this waits for that to take effect
    assert not [each for each in psutil.process_iter(["cmdline"]) if marker in " ".join(each.info["cmdline"] or [])]


LOOP = "let start ← IO.monoMsNow\nwhile (← IO.monoMsNow) < start + 30000 do pure ()"
HOG = """
let mut kept := #[]
for i in [0:24] do kept := kept.push (Array.replicate 8000000 i)
IO.sleep 10000
IO.println (kept.map (·.size)).sum
"""
FORKS = """
let mut children := #[]
for _ in [0:200] do
  let spawned ← (IO.Process.spawn { cmd := "cadical", stdin := .piped, stdout := .null, stderr := .null }).toBaseIO
  if let .ok child := spawned then children := children.push child
IO.sleep 10000
IO.println children.size
"""
FLOOD = """
let out ← IO.FS.Handle.mk "/dev/stderr" .append
for _ in [0:4000] do out.putStrLn (String.ofList (List.replicate 1000 'x'))
"""
BULK = f'def bulk := "{"x" * 2 * MIB}"\n' + PROOF


@pytest.mark.parametrize(
    ("meter", "code", "limits", "message"),
    [
        ("cgroup", running(LOOP), Limits(seconds=2), "Verification timed out after 2 seconds"),
        ("cgroup", running(HOG), Limits(memory_bytes=600 * MIB), "more than 600 MiB of memory"),
        ("watch", running(HOG), Limits(memory_bytes=600 * MIB), "more than 600 MiB of memory"),
        ("cgroup", running(FORKS), Limits(tasks=48), "limit of 48 processes"),
        ("watch", running(FORKS), Limits(tasks=48), "limit of 48 processes"),
        ("cgroup", running(FLOOD), Limits(message_bytes=MIB), "more than 1 MiB of output"),
        ("cgroup", BULK, Limits(result_bytes=MIB), "compiled to more than 1 MiB"),
        ("oci", running(LOOP), Limits(seconds=2), "Verification timed out after 2 seconds"),
        ("oci", running(HOG), Limits(memory_bytes=600 * MIB), "more than 600 MiB of memory"),
        ("oci", running(FORKS), Limits(tasks=48), "limit of 48 processes"),
        ("oci", running(FLOOD), Limits(message_bytes=MIB), "more than 1 MiB of output"),
        ("oci", BULK, Limits(result_bytes=MIB), "compiled to more than 1 MiB"),
    ],
    ids=[
        *("loop", "hog", "hog, watched", "forks", "forks, watched", "flood", "bulk"),
        *("loop, oci", "hog, oci", "forks, oci", "flood, oci", "bulk, oci"),
    ],
)
@pytest.mark.parametrize("in_spare", [False, True], ids=["cold", "in a spare"])
def test_a_runaway_ends_in_a_verdict_and_harms_no_later_job(shelves, tmp_path, in_spare, meter, code, limits, message):
    shelf = shelves(meter)
    with limited(shelf.judge, limits, tmp_path, in_spare=in_spare) as sandboxes:
        with pytest.raises(Rejection) as rejected:
            shelf.prove("goal", code)
        assert [psutil.pid_exists(each.process.pid) for each in sandboxes] == [False]
    status, text = messages.for_solution(rejected.value)
    assert status == "ERROR"
    assert message in text
    assert not Path("oom").exists()  # Podman's monitor would leave it
    assert shelf.prove("goal", PROOF).premises == []


def test_what_a_file_prints_can_be_stored(shelf):
    program = r"""
IO.println "a\x00b"
let out ← IO.FS.Handle.mk "/dev/stderr" .append
let message (text line : String) := "{\"fileName\": \"/job/source/Solution.lean\", \"severity\": \"warning\", " ++
  "\"data\": \"" ++ text ++ "\", \"pos\": {\"column\": 0, \"line\": " ++ line ++ "}}"
out.putStrLn (message "c\\ud800d" "1")
out.putStrLn (message "e" "1e999")
out.putStrLn ("{\"a\":" ++ String.ofList (List.replicate 100000 '['))
"""
    assert printed(shelf, program).split() == ["c?d", "ab"]


def test_a_runner_that_shows_the_host_fails_the_self_test(installation, tmp_path):
    class Leaky:
        def start(self, command):
            return installation.runner.start(replace(command, mounts={**command.mounts, "/bin": tmp_path}))

    judge = Judge(replace(installation, runner=Leaky(), roots=["Init"]), Limits(), tmp_path)
    with closing(judge), pytest.raises(SetupError, match="the host's files are visible"):
        self_test.run(judge)


def test_a_runner_without_the_filter_fails_the_self_test(installation, tmp_path, monkeypatch):
    monkeypatch.setattr(system_calls, "ALLOWED", [*system_calls.ALLOWED, "ptrace", "unshare"])
    monkeypatch.setattr(system_calls, "compiled", system_calls.compiled.__wrapped__)
    judge = Judge(installation, Limits(), tmp_path)
    with closing(judge), pytest.raises(SetupError, match=r"does not filter the system calls ptrace, unshare$"):
        self_test.run(judge)


def test_the_self_test_passes(shelf):
    self_test.run(shelf.judge)


def test_scratch_files_count_as_memory_without_a_cgroup(shelves, tmp_path):
    program = """
let block := ByteArray.mk (Array.replicate 1000000 0)
for i in [0:900] do IO.FS.writeBinFile s!"/tmp/fill{i}" block
IO.sleep 2000
"""
    shelf = shelves("watch")
    with limited(shelf.judge, Limits(memory_bytes=572 * MIB), tmp_path), pytest.raises(Rejection) as rejected:
        shelf.prove("goal", running(program))
    assert "more than 572 MiB of memory" in messages.for_solution(rejected.value)[1]


def run_python(program):
    """Under bubblewrap. Lean cannot make a system call of its own choice."""
    python = Path(sys.executable).resolve()
    mounts = {each: Path(each) for each in ("/usr", "/lib", "/lib64", sys.base_prefix) if Path(each).exists()}
    with Bubblewrap(programs.bubblewrap()).start(Command([str(python), "-c", program], mounts, {}, Limits())) as box:
        box.finish(60)
    return box.result.decode() + box.messages.decode()


@pytest.mark.parametrize(
    ("attempt", "outcome"),
    [
        ("os.memfd_create('kept')", "Function not implemented"),
        ("mmap.mmap(-1, 4096)", "Function not implemented"),
        ("mmap.mmap(os.open('/dev/zero', os.O_RDWR), 4096)", "No such device"),
        ("mmap.mmap(-1, 4096, mmap.MAP_PRIVATE)", "mapped"),
    ],
)
def test_there_is_no_shared_memory_outside_scratch(attempt, outcome):
    assert outcome in run_python(f"import mmap, os; {attempt}; print('map' + 'ped')")


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="this kernel does not schedule by session")
def test_a_sandbox_s_session_is_as_nice_as_the_thread_that_starts_it():
    def nicely():
        return os.nice(10), run_python("import time; time.sleep(0.5); print(open('/proc/self/autogroup').read())")

    with ThreadPoolExecutor(1) as thread:
        nice, session = thread.submit(nicely).result()
    assert session.split()[1:] == ["nice", str(nice)]
