"""The `prove2me` command."""

import os
import sys

from django.core.management import execute_from_command_line

from prove2me.errors import StartupError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "prove2me.settings")
    try:
        execute_from_command_line(["prove2me", *sys.argv[1:]])
    except StartupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
