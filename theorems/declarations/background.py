"""Lets a worker see to its environment's indexes without holding up a job."""

import os
import subprocess
from functools import partial
from signal import SIGTERM

from prove2me.runtime import linux
from prove2me.runtime.supervisor import IMPORT_ROOT, python_module
from theorems.declarations import libraries
from theorems.models import Environment, Theorem


def catch_up(environment: Environment) -> None:
    """Start `prove2me index` if there is anything to read. It ends with the calling thread at the latest."""
    if libraries.share(environment) or Theorem.objects.filter(environment=environment, signature=None).exists():
        subprocess.Popen(
            python_module("prove2me", "index", "--env", environment.revision),
            cwd=IMPORT_ROOT,
            stdin=subprocess.DEVNULL,
            preexec_fn=partial(linux.end_with_parent, os.getpid(), SIGTERM),
        )
