"""A sandboxed process that runs one untrusted step, or those of a batch. The other end is lean/Tools/Step.lean."""

import json
import shutil
import tempfile
from pathlib import Path

from lean_worker.errors import ServiceFault
from lean_worker.installation import Installation
from lean_worker.limits import Limits
from lean_worker.output import Output

READY, STARTED, RESULT_END, MESSAGES_END = b"ready\n", b"started\n", b"end\n", b"\nend\n"


class NotStarted(ServiceFault):
    """The process gave up or died before it came to the file."""

    def __init__(self, said: str, last_words: str, *, is_refusal: bool) -> None:
        super().__init__(f"Lean did not start: {said[:100]} {last_words}")
        self.word, *self.modules = said.split() or [""]
        self.is_refusal = is_refusal
        """It gave up in good order."""


class StepProcess:
    """It can be started ahead of its job: its folder is empty until then, and no clock runs."""

    def __init__(self, installation: Installation, limits: Limits, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(dir=work))
        try:
            self._sandbox = installation.start([installation.step_program, "step"], self.folder, limits)
        except BaseException:
            self.folder.rmdir()
            raise

    def send(self, order: object) -> None:
        self._sandbox.send(json.dumps(order, ensure_ascii=False).encode() + b"\n")

    def has_output(self) -> bool:
        """Whether it has ended or printed something, as a spare does once it has loaded its base."""
        return self._sandbox.has_output()

    def finish(self, seconds: float) -> Output:
        """Returns as soon as the result is whole, since a process that has mapped a library is slow to exit."""
        result, messages = self._sandbox.result, self._sandbox.messages
        is_whole = self._sandbox.exchange(
            seconds, until=lambda: messages.endswith(MESSAGES_END) and result.endswith(RESULT_END)
        )
        status = 0 if is_whole else self._sandbox.finish(seconds)
        said = result[: result.find(b"\n", len(READY) if result.startswith(READY) else 0) + 1]
        output = Output(
            result[len(said) : -len(RESULT_END)] if is_whole else bytearray(), messages[:], status, is_whole
        )
        result.clear()
        messages.clear()
        if (said := said.removeprefix(READY)) != STARTED:
            raise NotStarted(said.decode(errors="replace").strip(), output.last_words, is_refusal=is_whole)
        return output

    def stop(self) -> None:
        self._sandbox.stop()

    def close(self) -> None:
        self._sandbox.close()
        shutil.rmtree(self.folder, ignore_errors=True)
