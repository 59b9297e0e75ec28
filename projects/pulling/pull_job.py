"""The job of a pull, and the request that starts one."""

import hashlib
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from lean_worker import diagnostics
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from projects.models import Build, Project, Pull, Push, PushedModule, Reading
from projects.pulling import patches
from projects.pulling.progress import ADAPTER, Progress
from projects.pulling.proofs import settled_pieces, verdicts_under
from projects.pulling.sources import Sources
from projects.pulling.turns import Turn
from prove2me import waiting
from prove2me.accounts.models import User
from prove2me.digests import digest_of
from prove2me.errors import Conflict
from theorems.environments import registry
from theorems.models import Job
from theorems.queue import jobs

GRACE = timedelta(seconds=10)
"""For those who wait to get a pull that has failed, or that verdicts have overtaken. Without it, a pull in a busy
project would start again for ever."""


def current(account: User, project: Project) -> Pull:
    """The stored pull if it still holds, or else a new one. The account is of the project's audience."""
    if push := project.pushes.filter(status=Push.Status.PENDING, dry_run=False).only("pk").first():
        return Pull(id=push.pk)  # so that whoever waits for it is woken when the push ends
    if not project.last_push_id:
        raise Conflict("not_pushed", "The project has no finished push to fill in: push first.")
    return _stored(project) or _start(account, project.pk)


def _stored(project: Project) -> Pull | None:
    pull = Pull.objects.filter(project=project, push=project.last_push_id).defer("progress").first()
    if pull and (pull.is_pending or (pull.good_until and timezone.now() < pull.good_until)):
        return pull
    return pull if pull and pull.digest == _digest(project) else None


def _digest(project: Project) -> str:
    firsts = list(settled_pieces(project).order_by("pk").values_list("theorem__first_solution"))
    return digest_of(project.last_push_id, project.audience_id, firsts, sorted(verdicts_under(project).items()))


@transaction.atomic
def _start(account: User, project_id: UUID) -> Pull:
    project = Project.objects.select_for_update(no_key=True).get(pk=project_id)
    if pull := _stored(project):
        return pull
    registry.require_sound(project.environment)
    Pull.objects.filter(project=project).only("pk").delete()
    pull = Pull(project=project, push_id=project.last_push_id, digest=_digest(project), status=Push.Status.DONE)
    if settled_pieces(project).exists():
        pull.job = jobs.enqueue(KIND, account, project.environment, team_id=project.team_id)
        pull.status = Push.Status.PENDING
    pull.save(force_insert=True)
    return pull


def run(job: Job, judge: Judge) -> jobs.Write:
    pulls = Pull.objects.select_related("project__environment", "push").defer("project__environment__roots")
    pull = pulls.defer("push__declarations").filter(job=job).first()
    if pull is None or pull.push_id != pull.project.last_push_id:
        return partial(_abandon, job)
    pull.push.project, progress = pull.project, ADAPTER.validate_python(pull.progress)
    turn = Turn(pull, progress, judge)
    try:
        if turn.take():
            _conclude(pull, progress, turn.sources)
    except Rejection as rejection:
        return partial(give_up, job, rejection)
    pull.done, pull.total = len(progress.patched), len(turn.sources.modules)
    pull.progress = ADAPTER.dump_python(progress, mode="json") if pull.is_pending else {}
    return partial(_store, job, pull, turn, [each.key for each in progress.patched.values()])


def _conclude(pull: Pull, progress: Progress, sources: Sources) -> None:
    pull.status = Push.Status.DONE
    for module in sorted(sources.modules.values(), key=lambda each: each.path):
        patched = progress.patched[module.name]
        pull.unfit += [asdict(each) for each in patched.sites if each.reason]
        pull.filled += [{"name": it.name, "file": it.file, "line": it.line} for it in patched.sites if not it.reason]
        if patched.edits:
            content = bytes(module.source.content)
            text = patches.edited(content, patched.edits)
            upstream = sources.upstream(patched.imports)
            needs = sorted(sources.modules[each].path for each in upstream if progress.patched[each].has_gained)
            digest = hashlib.sha256(content).hexdigest()
            pull.files.append({"path": module.path, "sha256": digest, "text": text, "needs": needs})
            pull.patch += patches.diff(module.path, content.decode(), text)


def _store(job: Job, pull: Pull, turn: Turn, build_keys: list[str]) -> None:
    if not Pull.objects.filter(pk=pull.pk).select_for_update().values("pk"):
        return
    Build.objects.bulk_create(filter(None, [turn.build]), ignore_conflicts=True)
    if pull.is_pending:
        Reading.objects.bulk_create(turn.proofs.readings)
        jobs.take_another_turn(job)
    else:
        pull.readings.only("pk").delete()
        pushed = PushedModule.objects.filter(push__project=pull.project).values("build_key")
        pull.project.builds.exclude(key__in=pushed).exclude(key__in=build_keys).only("pk").delete()
        pull.good_until = None if pull.digest == _digest(pull.project) else timezone.now() + GRACE
        waiting.announce(pull.pk)
    pull.save()


def _abandon(job: Job) -> None:
    """A push has ended meanwhile. Whoever waits asks again, and so starts a pull for that one."""
    for pull in Pull.objects.filter(job=job).only("pk"):
        waiting.announce(pull.pk)
        pull.delete()


def give_up(job: Job, why: Rejection) -> None:
    for pull in Pull.objects.filter(job=job).only("pk"):
        pull.readings.only("pk").delete()
        pull.status, pull.error_message = Push.Status.FAILED, diagnostics.storable(why.detail)
        pull.digest, pull.progress, pull.good_until = "", {}, timezone.now() + GRACE
        pull.save()
        waiting.announce(pull.pk)


KIND = jobs.Kind("pull", run, give_up)
