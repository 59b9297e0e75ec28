"""The jobs of a push: one opens it, each module has its own, and one closes it."""

from functools import partial

from django.db.models import Q

from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from projects.models import Push, PushedModule
from projects.pushing import closing, dry_run, opening, schedule, turns
from projects.pushing.starting import JOB_KIND
from theorems.models import Job
from theorems.queue import jobs

WAITING = "waiting"


def run(job: Job, judge: Judge) -> jobs.Write:
    push, module = _subject(job)
    if push is None:  # it has failed since the job was claimed
        return lambda: None
    try:
        if module:
            return turns.run(job, judge, module)
        if push.total:
            return partial(closing.end, push, dry_run.foresee(push)) if push.dry_run else partial(closing.succeed, push)
        if _must_wait(push):
            return partial(_wait, job, push)
        return partial(_open, push, opening.modules_of(push, judge))
    except Rejection as rejection:
        return partial(closing.fail, push, rejection)


def _subject(job: Job) -> tuple[Push | None, PushedModule | None]:
    module = PushedModule.objects.filter(job=job).first()
    pushes = Push.objects.select_related("project__environment", "account").defer("project__environment__roots")
    push = pushes.filter(Q(pk=module.push_id) if module else Q(job=job), status=Push.Status.PENDING).first()
    if push and module:
        module.push = push
    return push, module


def _must_wait(push: Push) -> bool:
    """The pushes of one project run in order."""
    return push.project.pushes.filter(status=Push.Status.PENDING, created_at__lt=push.created_at).exists()


def _wait(job: Job, push: Push) -> None:
    if _must_wait(push):
        Push.objects.filter(pk=push.pk).update(job=None, stage=WAITING)
    else:
        jobs.take_another_turn(job)


def _open(push: Push, modules: list[PushedModule]) -> None:
    PushedModule.objects.bulk_create(modules)
    schedule.advance(push)


def give_up(job: Job, why: jobs.Unjudged) -> None:
    if push := _subject(job)[0]:
        closing.fail(push, why)


KIND = jobs.Kind(JOB_KIND, run, give_up)
