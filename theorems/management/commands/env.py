from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from lean_worker.errors import SetupError
from prove2me.commands import DataCommand
from theorems import environments
from theorems.models import Environment


class Command(DataCommand):
    help = "List, add and choose Lean environments."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="show the environments; * marks the default")
        add = actions.add_parser("add", help="make a built Lake project, such as Mathlib, an environment")
        add.add_argument("--project", type=Path, required=True, metavar="DIR")
        add.add_argument("--toolchain", type=Path, metavar="DIR", help="default: the one that the project names")
        add.add_argument("--rev", default="", help="its mathlib_rev; default: the project's commit")
        add.add_argument("--name", default="", help="its display name")
        default = actions.add_parser("default", help="choose the environment for requests that name none")
        default.add_argument("rev")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "add":
            try:
                environments.add_project(
                    options["project"],
                    toolchain_path=options["toolchain"],
                    revision=options["rev"],
                    name=options["name"],
                )
            except SetupError as error:
                raise CommandError(str(error)) from error
        elif action == "default":
            environments.make_default(environments.find(options["rev"]))
        rows = [
            f"{'*' if each.is_default else ' '} {each.revision}  {each.toolchain}  {each.display_name}"
            for each in Environment.objects.all()
        ]
        self.stdout.write("\n".join(rows) or "No environment yet: `up` adds the starter, and `env add` any other.")
