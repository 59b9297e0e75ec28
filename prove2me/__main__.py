"""The `prove2me` command."""

import os
import secrets
import sys
from importlib import import_module
from importlib.util import find_spec

from prove2me.errors import StartupError

# These talk to a server, perhaps from CI, so they load neither Django nor the settings.
CLIENTS = ("push", "pull")


def main() -> None:
    command, *arguments = sys.argv[1:] or ["help"]
    try:
        if command in CLIENTS:
            import_module("projects.client.main").main(command, arguments)
        else:
            _manage(command, arguments)
    except StartupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _manage(command: str, arguments: list[str]) -> None:
    if not find_spec("django"):
        raise StartupError("Only the client is installed here: see `prove2me push --help` and `prove2me pull --help`.")
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "prove2me.settings")
    if command == "doctor":
        # It signs nothing, and the settings would otherwise store a new key.
        os.environ.setdefault("PROVE2ME_SECRET_KEY", secrets.token_urlsafe(50))
    execute_from_command_line(["prove2me", command, *arguments])
    if command in ("help", "--help", "-h") and not arguments:
        sys.stdout.write("\n[clients of a server]\n" + "".join(f"    {name}\n" for name in CLIENTS))


if __name__ == "__main__":
    main()
