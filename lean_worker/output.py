"""What a sandboxed program has printed. The author's code can write to both pipes too."""

from dataclasses import dataclass

from lean_worker.diagnostics import storable
from lean_worker.errors import Rejection

MAX_HEADING = 300
MAX_FILES = 20


@dataclass(frozen=True)
class Output:
    result: bytearray
    messages: bytearray
    status: int
    is_whole: bool = True
    """False if a step ended before it had written all. Its result is then empty."""

    @property
    def last_words(self) -> str:
        return storable((self.result[-500:] + self.messages[-500:]).decode(errors="replace")).strip()

    def files(self) -> dict[str, memoryview]:
        """Those that `sendFolder` in lean/Tools/Job.lean has sent, by name. A name is never a path to trust."""
        files: dict[str, memoryview] = {}
        start = 0
        # Millions of empty files fit into a result, and would take the worker's own memory and time.
        for _ in range(MAX_FILES):
            if start >= len(self.result):
                return files
            heading = self.result[start : start + MAX_HEADING].partition(b"\n")[0]
            name, _, size = heading.decode(errors="replace").rpartition(" ")
            if not size.isdecimal() or int(size) > len(self.result):
                break
            start += len(heading) + 1
            files[name] = memoryview(self.result)[start : start + int(size)]
            start += int(size)
        raise Rejection("damaged", "the file wrote over Lean's output.")
