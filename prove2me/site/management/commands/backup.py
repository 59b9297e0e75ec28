import signal
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from prove2me.commands import connect
from prove2me.runtime.services.lease import embedded_services
from prove2me.site.backups import archive


class Command(BaseCommand):
    """Not a DataCommand, which would migrate: a backup must be possible before an upgrade touches the data."""

    help = "Write all data to one new file, also while the server runs. It holds private work and the secret key."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--with-libraries", action="store_true", help="add the environments' compiled libraries")

    def handle(self, *args: Any, file: Path, with_libraries: bool, **options: Any) -> None:
        # So that the half-written copy of the data is removed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with embedded_services():
            connect()
            try:
                archive.write(file, with_libraries=with_libraries)
            except OSError as error:
                raise CommandError(f"Could not write {file}: {error.strerror}.") from error
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB).")
