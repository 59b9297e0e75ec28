import signal
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from prove2me.commands import connect
from prove2me.runtime.services.lease import embedded_services
from prove2me.site.backups import archive
from prove2me.site.server import running
from theorems.environments import judges
from theorems.models import Environment


class Command(BaseCommand):
    help = "Load a backup into a new data folder, or into the empty database at DATABASE_URL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        # So that the half-written copy of the data is removed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with running.claim(), embedded_services():
            connect()
            try:
                remarks = archive.restore(file)
            except OSError as error:
                raise CommandError(f"Could not restore {file}: {error.strerror}.") from error
            remarks += filter(None, map(judges.absence, Environment.objects.all()))
        self.stdout.write("\n".join([f"Restored into {settings.DATA_DIR}.", *remarks, "Next: `prove2me up`."]))
