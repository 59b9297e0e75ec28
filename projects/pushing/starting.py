"""Queues the jobs of a push."""

from projects.models import Push
from theorems.models import Job
from theorems.queue import jobs

JOB_KIND = "push"


def enqueue(push: Push) -> Job:
    return jobs.enqueue(jobs.kinds[JOB_KIND], push.account, push.project.environment, team_id=push.project.team_id)


def start(push: Push) -> None:
    """Queue the job that opens it, or that closes it once all its modules are done."""
    push.job = enqueue(push)
    push.save(update_fields=["job"])
