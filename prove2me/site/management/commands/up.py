import shutil
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from lean_worker.errors import SetupError
from prove2me.errors import StartupError
from prove2me.site.server import stack

READY = """
Prove2Me is running at {url}, with its API under {url}/api/v1
Its data is in {home}

Next, in another terminal:
  {command} demo
  {command} createuser you@example.org

Ctrl-C stops everything.
"""


class Command(BaseCommand):
    help = "Fetch what is missing, migrate, and run the web server, the workers and the sweeper until interrupted."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=settings.BIND_PORT, help="default: %(default)s")
        parser.add_argument("--host", default=settings.BIND_HOST, help="default: %(default)s")
        parser.add_argument(
            "--workers", type=int, default=stack.DEFAULT_WORKERS, help="for each environment; default: %(default)s"
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 0:
            raise CommandError("--workers cannot be negative: give 0 or more.")
        try:
            stack.run(host, port, workers, on_ready=self.print_next_steps)
        except SetupError as error:
            raise StartupError(str(error)) from error
        except KeyboardInterrupt:
            self.stdout.write("\nProve2Me has stopped.")

    def print_next_steps(self, url: str) -> None:
        # After `make run` the command is in a virtual environment that is not on the PATH.
        command = "prove2me" if shutil.which("prove2me") else Path(sys.executable).with_name("prove2me")
        self.stdout.write(READY.format(url=url, home=settings.DATA_DIR, command=command))
        self.stdout.flush()
