from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.db import connection

from prove2me.commands import DataCommand
from prove2me.site.server import listening, stack


class Command(DataCommand):
    help = "Run the web server alone, where something else migrates and runs the workers and the sweeper."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=settings.BIND_PORT, help="default: %(default)s")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        connection.close()  # requests take theirs from a pool
        # No --host: the rule on unsound kernels reads the address from the settings.
        with listening.listen(settings.BIND_HOST, port) as listener:
            self.stdout.write(f"Serving at http://{listening.local_address(settings.BIND_HOST, listener)}")
            self.stdout.flush()
            with suppress(KeyboardInterrupt):
                stack.run_web(listener)
