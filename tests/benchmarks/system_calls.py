"""What the system call filter costs. The product cannot run without it, so this starts bubblewrap itself."""

import resource
import statistics
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

from lean_worker.installation import JOB, LEAN, PROBE, Installation
from lean_worker.limits import Limits
from lean_worker.sandbox import bubblewrap, system_calls
from prove2me.runtime import programs
from tests.benchmarks.measuring import Figure, benchmark
from tests.benchmarks.provers import proof
from theorems.environments import judges, registry


def _children_cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (used.ru_utime + used.ru_stime)


def _run(command, is_filtered):
    """Its CPU time in milliseconds, and what it printed. As the first process, its time reaches bubblewrap's."""
    with bubblewrap._file_with(system_calls.compiled()) as allowed:
        options = ["--as-pid-1", *(["--seccomp", str(allowed.fileno())] if is_filtered else [])]
        argv = [programs.bubblewrap(), *bubblewrap._arguments(command), *options, "--", *command.argv]
        before = _children_cpu()
        done = subprocess.run(argv, env={}, pass_fds=[allowed.fileno()], capture_output=True, check=True)
        return _children_cpu() - before, done.stderr


@benchmark
def system_call_filter(options):
    real = judges.installation(registry.starter())
    described = Installation(SimpleNamespace(start=lambda command: command), real.toolchain, real.programs)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Proof.lean").write_text(proof("import Lean"))
        probe = described.start([PROBE, str(system_calls.number("memfd_create"))], Path(folder), Limits())
        assert _run(probe, True)[1] != _run(probe, False)[1], "only one of the two may be filtered"
        lean = described.start([LEAN, f"{JOB}/Proof.lean"], Path(folder), Limits())
        for what, command in {"a sandbox whose program ends at once": probe, "a cold `lean` in one": lean}.items():
            times = {True: [], False: []}
            for number in range(options.rounds):
                for is_filtered in (number % 2 == 0, number % 2 == 1):
                    times[is_filtered].append(_run(command, is_filtered)[0])
            yield Figure(f"CPU time of {what}", statistics.median(times[True]), statistics.median(times[False]))
