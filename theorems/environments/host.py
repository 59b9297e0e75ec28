"""Whether this host can judge. These checks fetch no Lean and build nothing."""

import os
import shutil
from collections.abc import Iterator, Sequence

import psutil
from django.conf import settings

from lean_worker import mappings
from lean_worker.errors import SetupError
from lean_worker.kernels import kernel_flaw
from lean_worker.sandbox import system_calls
from lean_worker.sandbox.cgroups import CgroupParents
from lean_worker.spares.snapshots import FREE_BYTES
from lean_worker.toolchain import built_programs
from prove2me.runtime import namespaces
from prove2me.runtime.findings import Finding, State
from theorems.environments import judges
from theorems.models import Environment

GIB = 1 << 30
# Scaled up from a ninth of Mathlib: see docs/deploying.md.
MATHLIB_FILES = 40_000
MATHLIB_BYTES = 6 * GIB
TOOLCHAIN_BYTES = 3 * GIB


def sandbox() -> Iterator[Finding]:
    """A container engine brings its own namespaces and filter, and a worker's self-test tries those."""
    if settings.SANDBOX != "bubblewrap":
        return
    yield namespaces.check()
    try:
        system_calls.compiled()
    except SetupError as fault:
        yield Finding("system calls", State.FAILED, str(fault))
    else:
        yield Finding("system calls", State.OK, "libseccomp builds the filter")


def cgroup(server_pid: int | None) -> Finding:
    """A service has another cgroup than the shell from which we are asked."""
    whose = "the running server" if server_pid else "a server that is started from this shell"
    if obstacle := CgroupParents.of(server_pid or os.getpid()).obstacle():
        text = f"Under {whose} a job's memory is only watched, since {obstacle}"
        fix = "run it as the service in docs/deploying.md, which has `Delegate=yes`"
        return Finding("cgroup", State.FAILED if server_pid and judges.is_public() else State.WARNING, text, fix)
    return Finding("cgroup", State.OK, f"{whose} limits each job's memory")


def mapping_limit(environments: Sequence[Environment]) -> Finding:
    files = max((mappings.files_in(judges.library_folder(each)) for each in environments), default=0)
    if short := mappings.shortage(files):
        return Finding("mappings", State.FAILED, short, f"run `{mappings.FIX}`")
    if short := mappings.shortage(MATHLIB_FILES * 3 // 2):
        return Finding("mappings", State.WARNING, f"With room for Mathlib to grow, {short}", f"run `{mappings.FIX}`")
    return Finding("mappings", State.OK, "vm.max_map_count is high enough")


def memory(environments: Sequence[Environment], workers: int) -> Finding:
    """Libraries are mapped, so all workers share one copy in the page cache."""
    total, job = psutil.virtual_memory().total, judges.limits().memory_bytes
    jobs = workers * max(len(environments), 1)
    libraries = sum(file.stat().st_size for each in environments for file in judges.library_folder(each).rglob("*"))
    text = f"{_gib(total)}, for {jobs} jobs of up to {_gib(job)} and {_gib(libraries)} of libraries"
    if total < jobs * job + libraries:
        return Finding("memory", State.WARNING, f"Only {text}", "lower --workers or PROVE2ME_JUDGE_MEMORY_BYTES")
    return Finding("memory", State.OK, text)


def disk(environments: Sequence[Environment]) -> Finding:
    free, snapshots = _free_bytes(), judges.limits().snapshot_bytes * max(len(environments), 1)
    saved = sum(file.stat().st_size for file in (settings.DATA_DIR / "cache/spares").rglob("*"))
    text = f"{_gib(free)} free in {settings.DATA_DIR}"
    if free < FREE_BYTES:
        return Finding("disk", State.FAILED, f"Only {text}", f"free at least {_gib(FREE_BYTES)}")
    if free + saved < FREE_BYTES + snapshots:
        fix = "free some, or lower PROVE2ME_JUDGE_SNAPSHOT_BYTES"
        return Finding("disk", State.WARNING, f"Only {text}, and snapshots may take {_gib(snapshots)}", fix)
    return Finding("disk", State.OK, text)


def room_for_mathlib() -> Iterator[Finding]:
    """Its download and our copy are on disk together for a while."""
    if short := mappings.shortage(MATHLIB_FILES):
        yield Finding("mappings", State.FAILED, f"For Mathlib, {short}", f"run `{mappings.FIX}`")
    if _free_bytes() < (needed := 2 * MATHLIB_BYTES + TOOLCHAIN_BYTES):
        text = f"Adding Mathlib takes about {_gib(needed)}, and {settings.DATA_DIR} has {_gib(_free_bytes())} free"
        yield Finding("disk", State.FAILED, text, "free some, or move the data folder")


def environment(one: Environment) -> Iterator[Finding]:
    subject = f"Lean of {one.revision[:7]}"
    if problem := judges.objection(one.lean_version) or judges.absence(one):
        yield Finding(subject, State.FAILED, problem)
        return
    if flaw := kernel_flaw(one.lean_version):
        move = f"env move {one.revision[:7]} mathlib REV" if one.library_name else "env upgrade"
        yield Finding(subject, State.WARNING, f"It judges on loopback only, since {flaw}", f"run `prove2me {move}`")
    else:
        yield Finding(subject, State.OK, f"Lean {one.lean_version} has no known flaw")
    yield Finding(f"starts of {one.revision[:7]}", *_starts(one))


def _starts(one: Environment) -> tuple[State, str, str]:
    built = built_programs(judges.programs_folder(), one.lean_commit)
    if not judges.limits().spares:
        return State.WARNING, "Every job starts cold", "raise PROVE2ME_JUDGE_SPARES above 0"
    if not built.exists():
        return State.WARNING, "The checker and the spares are not built yet", "run `prove2me up`"
    if not (built / "spare").exists():
        return (
            State.WARNING,
            f"Every job starts cold, as Lean {one.lean_version} cannot build spares",
            "upgrade Prove2Me",
        )
    return State.OK, "spares are built and switched on", ""


def _free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def _gib(size: int) -> str:
    return f"{size / GIB:.1f} GiB"
