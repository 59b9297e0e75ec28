"""Which versions of Lean have a known way to prove False, according to Lean's release notes."""

import math
import re
from dataclasses import dataclass

from lean_worker.limits import MIB


def release(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.partition("-")[0].split("."))


def _rank(version: str) -> tuple[float, ...]:
    """Release candidates come before their release."""
    candidate = version.partition("-rc")[2]
    return (*release(version), int(candidate) if candidate else math.inf)


@dataclass(frozen=True)
class Flaw:
    report: str
    fixed_in: tuple[str, ...]
    """The first sound version of each release line that got the fix, oldest first. Later lines have it throughout."""

    def fix_for(self, version: str) -> str | None:
        """The nearest version with the fix, or None if this one has it."""
        fix = next((fix for fix in self.fixed_in if release(fix)[:2] >= release(version)[:2]), None)
        return fix if fix and _rank(version) < _rank(fix) else None


KERNEL_FLAWS = [Flaw("lean4 #14806 and #14807", ("4.33.1", "4.34.0-rc2"))]

# Overflowing a reference count takes 18 GB, so a checker with less memory is safe from it.
OVERFLOW = Flaw("lean4 #15241", ("4.34.1", "4.35.0-rc3"))
SAFE_MEMORY_BYTES = 16384 * MIB


def is_release(version: str) -> bool:
    """Or a release candidate. A nightly or a build from source does not tell which fixes it has."""
    return bool(re.fullmatch(r"\d+\.\d+\.\d+(-rc\d+)?", version))


def kernel_flaw(version: str) -> str | None:
    """Why this version must not judge strangers' work, and the upgrade; None if no flaw is known."""
    if not is_release(version):
        return f"Lean {version} is not a release, so its kernel may lack a fix for a way to prove False"
    for flaw in KERNEL_FLAWS:
        if fix := flaw.fix_for(version):
            return f"the kernel of Lean {version} can be made to accept False ({flaw.report}; fixed in Lean {fix})"
    return None


def memory_flaw(version: str, memory_bytes: int) -> str | None:
    """Why this version must not judge with that much memory, if it must not."""
    fix = OVERFLOW.fix_for(version) if is_release(version) else OVERFLOW.fixed_in[0]
    if fix is None or memory_bytes <= SAFE_MEMORY_BYTES:
        return None
    return (
        f"with more than {SAFE_MEMORY_BYTES >> 30} GiB of memory, the kernel of Lean {version} can be made to "
        f"accept False ({OVERFLOW.report}; fixed in Lean {fix})"
    )
