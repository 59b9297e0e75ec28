"""What one file may use. docs/settings.md explains each figure."""

from dataclasses import dataclass

MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    source_bytes: int = MIB
    seconds: float = 300
    comparison_seconds: float = 5
    memory_bytes: int = 8192 * MIB
    tasks: int = 256
    lean_threads: int = 2
    scratch_bytes: int = 1024 * MIB
    message_bytes: int = 16 * MIB
    result_bytes: int = 256 * MIB
    spares: int = 3
    """Processes that each worker keeps waiting with a library loaded."""
    snapshot_bytes: int = 8192 * MIB
    """Disk for one environment's snapshots together."""
