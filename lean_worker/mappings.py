"""Lean maps each compiled file that it imports, and Linux limits a process's mappings."""

import os
from pathlib import Path

from lean_worker.errors import SetupError

LIMIT = Path("/proc/sys/vm/max_map_count")
BESIDE_THE_LIBRARY = 15_000
"""Lean 4.33's own libraries have 11,600 files. The rest is for threads, memory and published modules."""

FIX = "echo vm.max_map_count=1048576 | sudo tee /etc/sysctl.d/90-prove2me.conf && sudo sysctl --system"


def files_in(library: Path | None) -> int:
    return sum(len(files) for _, _, files in os.walk(library)) if library else 0


def shortage(library_files: int) -> str | None:
    needed, limit = library_files + BESIDE_THE_LIBRARY, int(LIMIT.read_text())
    return f"Lean needs about {needed:,} mappings, and vm.max_map_count is {limit:,}" if needed > limit else None


def require_enough(library: Path | None) -> None:
    """Past the limit Lean fails at any point, and that could pass for the fault of a user's file."""
    if short := shortage(files_in(library)):
        raise SetupError(f"{short}: run `{FIX}`.")
