"""Carries the files that a compiler writes out of its sandbox. The other end is lean/Relay.lean."""

from lean_worker.errors import Rejection
from lean_worker.installation import RELAY
from lean_worker.sandbox.base import SCRATCH

OUTPUT = f"{SCRATCH}/out"
MAX_HEADING = 300
MAX_FILES = 20


def around(command: list[str]) -> list[str]:
    return [RELAY, OUTPUT, *command]


def unpack(relayed: bytearray) -> dict[str, memoryview]:
    """The files by name. The author's code can write to the pipe too, so a name is never a path to trust."""
    files: dict[str, memoryview] = {}
    start = 0
    # Millions of empty files fit into a result, and would take the worker's own memory and time.
    for _ in range(MAX_FILES):
        if start >= len(relayed):
            return files
        heading = relayed[start : start + MAX_HEADING].partition(b"\n")[0]
        name, _, size = heading.decode(errors="replace").rpartition(" ")
        if not size.isdecimal() or int(size) > len(relayed):
            break
        start += len(heading) + 1
        files[name] = memoryview(relayed)[start : start + int(size)]
        start += int(size)
    raise Rejection("damaged", "the file wrote over Lean's output.")
