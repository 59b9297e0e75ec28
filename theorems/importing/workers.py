"""Tells a long queue from one that nobody works on."""

import time
from collections.abc import Callable

from django.db.models.functions import Now

from prove2me.errors import Unavailable
from theorems.models import Environment, Job

POLL_SECONDS = 0.1
WARN_SECONDS = 5
# A worker that has just started first loads its library and tests itself.
GIVE_UP_SECONDS = 180


class WorkerWatch:
    def __init__(self, environment: Environment, say: Callable[[str], None]) -> None:
        self.environment, self.say = environment, say
        self._idle_polls = 0

    def pause(self) -> None:
        time.sleep(POLL_SECONDS)
        if Job.objects.filter(environment=self.environment, state=Job.State.RUNNING, due_at__gt=Now()).exists():
            self.reset()
            return
        self._idle_polls += 1
        advice = (
            f"No worker is judging the jobs of {self.environment}. "
            "Start `prove2me up` (or `make run`) with the same PROVE2ME_HOME and settings"
        )
        if self._idle_polls >= GIVE_UP_SECONDS / POLL_SECONDS:
            raise Unavailable("no_worker", f"{advice}, then run this command again: it goes on where it stopped.")
        if self._idle_polls == round(WARN_SECONDS / POLL_SECONDS):
            self.say(f"{advice}, in another terminal. This waits up to {GIVE_UP_SECONDS} seconds for it.")

    def reset(self) -> None:
        self._idle_polls = 0
