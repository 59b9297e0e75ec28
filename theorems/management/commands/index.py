import os
from typing import Any

from django.core.management import CommandError, CommandParser

from lean_worker.errors import ServiceFault, SetupError
from lean_worker.sandbox.base import LimitExceeded
from prove2me.commands import DataCommand
from theorems.declarations import libraries, signatures
from theorems.environments import registry
from theorems.models import Theorem

# A tenth of a job's share of a core. At the lowest priority a busy host would never finish.
NICENESS = 10


class Command(DataCommand):
    help = "Index an environment's library and published work for search, if that is not done. Workers start this."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--env", help="a mathlib_rev or its first characters; default: the default environment")

    def handle(self, *args: Any, env: str | None, **options: Any) -> None:
        os.nice(NICENESS)
        environment = registry.find(env)
        signatures.index(Theorem.objects.filter(environment=environment))
        try:
            libraries.index(environment)
        except LimitExceeded as error:
            raise CommandError(f"Indexing {environment} went past the judge's limit on {error.resource}.") from error
        except (SetupError, ServiceFault, OSError) as error:
            raise CommandError(f"Could not index {environment}: {error}") from error
