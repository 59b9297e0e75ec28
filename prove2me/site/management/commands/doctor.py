from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from lean_worker.errors import SetupError
from prove2me.runtime.findings import State
from prove2me.site import doctor
from prove2me.site.server.stack import DEFAULT_WORKERS


class Command(BaseCommand):
    help = "Say of each thing that the server needs whether this host has it, and how to fix it if not."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--workers", type=int, default=DEFAULT_WORKERS, help="as for `up`; default: %(default)s")

    def handle(self, *args: Any, workers: int, **options: Any) -> None:
        failed = []
        try:
            for finding in doctor.examine(workers):
                self.stdout.write(f"{finding.state:<8} {finding.subject:<18} {finding}")
                if finding.state == State.FAILED:
                    failed.append(finding.subject)
        except SetupError as error:
            raise CommandError(str(error)) from error
        if failed:
            raise CommandError(f"These checks failed: {', '.join(failed)}.")
