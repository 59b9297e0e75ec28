# ruff: noqa: N999 - Django names a command after its file.
import re
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from lean_worker.errors import ServiceFault, SetupError
from prove2me.accounts.models import User
from prove2me.commands import DataCommand
from theorems.environments import registry
from theorems.importing import report
from theorems.importing.folder import LAYOUT, Folder
from theorems.importing.reading import reader_for
from theorems.importing.run import Import
from theorems.importing.sender import Sender
from theorems.models import Environment


class Command(DataCommand):
    help = "Send a folder of Definitions/, Theorems/ and Solutions/ through the judge. Run it again to resume."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dir", type=Path, metavar="DIR", help="a workspace, or envs/REV of a formalpedia export")
        parser.add_argument("--as", dest="email", required=True, help="the account that will own the work")
        parser.add_argument("--env", help="a mathlib_rev or its first characters; default: DIR's own, or the default")
        parser.add_argument("--private", action="store_true", help="let only that account see it")
        parser.add_argument("--only", metavar="NAME", help="one theorem or definition, with all that it needs")

    def handle(self, *args: Any, email: str, env: str | None, private: bool, only: str | None, **options: Any) -> None:
        account = User.objects.with_email(email).filter(is_active=True).first()
        if account is None:
            raise CommandError(f"No active account has the address {email}: make one with `prove2me createuser`.")
        if only == "":
            raise CommandError("--only is empty: give a name, or leave it out to import everything.")
        folder = Folder(options["dir"])
        environment = registry.find(env or _own_revision(folder))
        registry.require_sound(environment)
        try:
            with reader_for(environment) as reader:
                self._run(folder, Sender(account, environment, private, reader), only)
        except (SetupError, ServiceFault) as error:
            raise CommandError(
                f"An import needs Lean and its sandbox, so run it where a worker runs. {error}"
            ) from error

    def _run(self, folder: Folder, sender: Sender, only: str | None) -> None:
        run = Import(folder, sender, only, self._say)
        visibility = "private" if sender.private else "public"
        self._say(
            f"Importing {folder.root} into {sender.environment} as {sender.account.username}, as {visibility} work."
        )
        for path in () if only else folder.ignored:
            self._say(f"{path}: ignored, as it is none of {LAYOUT}")
        try:
            run.run()
        except KeyboardInterrupt:
            self._say("\nInterrupted. What is queued will still be judged: run the same command to go on.")
            raise
        finally:
            for text in report.failures(run):
                self._say(text)
        self._say(report.totals(run))
        if run.schedule.failures:
            raise CommandError("Not everything was imported. Fix what failed, and run the same command again.")

    def _say(self, text: str) -> None:
        # Lean's messages and file names come from the folder, and must not steer the terminal.
        self.stdout.write(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text))
        self.stdout.flush()


def _own_revision(folder: Folder) -> str | None:
    """An export names each folder after its library's revision, which this server may have."""
    name = folder.root.name
    is_here = len(name) >= registry.SHORTEST_PREFIX and Environment.objects.filter(revision__startswith=name)
    return name if is_here else None
