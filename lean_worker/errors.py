"""The three ways in which judging does not end in acceptance, by whose fault it is."""

from collections.abc import Sequence

from lean_worker.diagnostics import Diagnostic

COMPARISON_TIMEOUT = "comparison_timeout"
"""The code of a `WA` that came from the clock, so that the same file may pass on a quieter server."""

CRASH = "crash"
"""The code of a `CE` for which Lean stopped without naming an error, as it also does when the host kills it."""

OUTDATED = "outdated"
"""The code for a file that rests on private work which has been replaced."""


class SetupError(Exception):
    """The host or an environment is not fit to judge. The text tells the operator what to do."""


class ServiceFault(Exception):
    """The platform failed. The job is tried again, and the file is never blamed."""


class RevokedModule(ServiceFault):
    """The checker refuses a module that it once admitted, as it may after its kernel or its rules were fixed."""

    def __init__(self, module: str, reason: str) -> None:
        super().__init__(f"the checker now refuses the published module {module}: {reason}")
        self.module = module


class Rejection(Exception):
    """The file is at fault. `lean_worker.messages` turns `code` into a status and an opening."""

    def __init__(self, code: str, detail: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(f"{code}: {detail}")
        self.code = code
        self.detail = detail
        self.diagnostics = list(diagnostics)


class Undecided(Rejection):
    """A limit or a crash came before an answer. That rejects a new file, but does not refute one that has passed."""
