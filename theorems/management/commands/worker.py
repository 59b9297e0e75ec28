import warnings
from contextlib import closing
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management import CommandError, CommandParser

from lean_worker import self_test
from lean_worker.errors import SetupError
from lean_worker.sandbox import cgroups
from prove2me.celery import app
from prove2me.commands import DataCommand
from theorems.declarations import background
from theorems.environments import judges, registry
from theorems.queue import jobs, presence, worker


class Command(DataCommand):
    help = "Judge one environment's jobs, one at a time. `up` starts these itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--env", help="a mathlib_rev or its first characters; default: the default environment")
        parser.add_argument(
            "--check", action="store_true", help="a health check: fail if no worker is running on this host"
        )

    def execute(self, *args: Any, **options: Any) -> str | None:
        cgroups.take_delegation()
        return super().execute(*args, **options)

    def handle(self, *args: Any, env: str | None, check: bool, **options: Any) -> None:
        if check:
            if not presence.on_this_host():
                raise CommandError("No worker of this host has reported to the database lately.")
            return
        environment = registry.find(env)
        registry.require_sound(environment)
        try:
            with closing(judges.judge_for(environment)) as judge:
                self_test.run(judge)
                worker.assignment.set((environment, judge))
                background.catch_up(environment)
                jobs.wake(environment.pk)
                # Celery warns root of pickled messages, and this queue takes only JSON.
                warnings.simplefilter("ignore", SecurityWarning)
                # The solo pool runs tasks on this thread, with which the checker's sandbox lives and dies.
                quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
                with presence.announced(environment.pk):
                    app.start(
                        ["--quiet", "worker", "--pool=solo", f"--queues={jobs.queue_name(environment.pk)}", *quiet]
                    )
        except SetupError as error:
            raise CommandError(str(error)) from error
