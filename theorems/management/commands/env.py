from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import transaction

from lean_worker.errors import SetupError
from lean_worker.lake_project import LakeProject
from prove2me.commands import DataCommand
from prove2me.runtime import findings, programs
from theorems.environments import host, installing, mathlib, registry, toolchains
from theorems.models import Environment, Submission
from theorems.submissions import rejudging


class Command(DataCommand):
    help = "List, add, choose and move Lean environments."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="show the environments; * marks the default")
        add = actions.add_parser("add", help="make Mathlib or a built Lake project an environment")
        add.add_argument("--rev", default="", metavar="HASH", help="its mathlib_rev; default: the library's commit")
        add.add_argument("--name", default="", help="its display name")
        default = actions.add_parser("default", help="choose the environment for requests that name none")
        move = actions.add_parser("move", help="move an environment to a later patch of its Lean")
        actions.add_parser("upgrade", help="move a flawed starter to a fixed Lean and rejudge; `up` does this itself")
        for action in (default, move):
            action.add_argument("env", metavar="ENV", help="a mathlib_rev or its first characters")
        for action in (add, move):
            action.add_argument("library", nargs="?", choices=["mathlib"], help="download Mathlib, prebuilt")
            action.add_argument("tag", nargs="?", metavar="REV", help="a tag or commit; default: the hosted platform's")
            action.add_argument("--build", action="store_true", help="compile what Mathlib's cache lacks")
            action.add_argument("--project", type=Path, metavar="DIR", help="a built Lake project")
            action.add_argument("--toolchain", help="a folder or elan's name for it; default: the project's")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        try:
            if action == "upgrade":
                self.upgrade()
                return
            if action == "default":
                registry.make_default(registry.find(options["env"]))
            elif action != "list":
                self.prepare(**options)
                (self.add if action == "add" else self.move)(**options)
        except SetupError as error:
            raise CommandError(str(error)) from error
        rows = [
            f"{'*' if each.is_default else ' '} {each.revision}  {each.toolchain}  {each.display_name}"
            for each in Environment.objects.all()
        ]
        self.stdout.write("\n".join(rows) or "No environment yet: `up` adds the starter, and `env add` any other.")

    def prepare(self, *, library: str, project: Path, toolchain: str, build: bool, **options: Any) -> None:
        """Whatever can be refused is refused before the long download."""
        if library and (project or toolchain):
            raise CommandError("Mathlib comes with its own toolchain: leave out --project and --toolchain.")
        if build and not library:
            raise CommandError("--build is for `mathlib`: build a project of your own with `lake build`.")
        findings.require(*host.sandbox())
        if library:
            programs.put_on_path("git", "curl")
        elif project:
            programs.put_on_path("git")

    def add(
        self, *, library: str, tag: str, build: bool, project: Path, toolchain: str, rev: str, name: str, **options: Any
    ) -> None:
        if library:
            installing.add_mathlib(tag or mathlib.DEFAULT_COMMIT, revision=rev, name=name, build=build)
        elif project:
            installing.add_project(*_built(project, toolchain), revision=rev, name=name)
        else:
            raise CommandError("Say what to add: `env add mathlib [REV]` or `env add --project DIR`.")

    def move(
        self, *, env: str, library: str, tag: str, build: bool, project: Path, toolchain: str, **options: Any
    ) -> None:
        environment = registry.find(env)
        if library and tag:
            with mathlib.downloaded(mathlib.commit_of(tag), build=build) as source:
                installing.move(environment, *source)
        elif project:
            installing.move(environment, *_built(project, toolchain))
        elif toolchain:
            installing.move(environment, None, toolchains.named(toolchain))
        else:
            raise CommandError("Say where to move it: `mathlib REV`, --project DIR, or for the starter --toolchain.")
        self.stdout.write(f"Earlier verdicts stand until `prove2me rejudge --env {environment.revision[:12]}` has run.")

    def upgrade(self) -> None:
        if (starter := registry.flawed_starter()) is None:
            return
        try:
            choice = toolchains.released(settings.STARTER_LEAN)
        except SetupError as fault:
            raise SetupError(f"{starter} has a kernel flaw, so it still judges on loopback only. {fault}") from fault
        proofs = Submission.objects.filter(rejudging.PASSED, theorem__environment=starter)
        # Together, since nothing would rejudge a starter that has moved already.
        with transaction.atomic():
            installing.move(starter, None, choice)
            count = rejudging.order(proofs, f"Moved to Lean {starter.lean_version}, which fixes a kernel flaw")
        self.stdout.write(f"The starter is now {starter}. Proofs queued to be judged again: {count}.")


def _built(folder: Path, toolchain: str) -> tuple[LakeProject, toolchains.Choice]:
    project = LakeProject.at(folder)
    return project, toolchains.named(toolchain) if toolchain else toolchains.for_project(project)
