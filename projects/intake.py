"""Makes projects, and takes pushes in. `projects.pushing` does the rest."""

import hashlib
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from projects import archives
from projects.access import own_projects
from projects.models import Project, Push, SourceFile
from projects.pushing import starting
from prove2me.accounts.models import User
from prove2me.digests import digest_of
from prove2me.errors import Conflict, Forbidden, TooMany
from prove2me.teams.models import Team
from theorems.environments import registry
from theorems.locks import lock_account
from theorems.models import Environment

MAX_PENDING_PER_PROJECT = 5
MAX_PENDING_PER_ACCOUNT = 20


def create(creator: User, name: str, environment: Environment, team: Team | None = None) -> Project:
    owner = {"team": team} if team else {"team": None, "creator": creator}
    project, is_new = Project.objects.get_or_create({"creator": creator}, name=name, environment=environment, **owner)
    if not is_new:
        message = f"{'The team has' if team else 'You have'} a project of that name in {environment}: push to that one."
        raise Conflict("name_taken", message, project_id=project.pk)
    return project


def push(
    account: User, project: Project, archive: bytes, *, commit: str = "", source_url: str = "", dry_run: bool = False
) -> Push:
    """The same sources give the same push for as long as that is pending, and no other has come after it."""
    if not own_projects(account).filter(pk=project.pk).exists():
        raise Forbidden("not_a_member", "Only its owner or its team may push to a project.")
    registry.require_sound(project.environment)
    files = archives.unpack(archive)
    digest = digest_of([(path, hashlib.sha256(content).hexdigest()) for path, content in files.items()])
    sent = Push(project=project, account=account, commit=commit, source_url=source_url, dry_run=dry_run, digest=digest)
    return _store(sent, files)


@transaction.atomic
def _store(sent: Push, files: Mapping[str, bytes]) -> Push:
    lock_account(sent.account_id)
    # Members of a team take turns here.
    project = Project.objects.select_for_update(no_key=True).get(pk=sent.project_id)
    newest = project.pushes.filter(dry_run=sent.dry_run).order_by("-created_at").first()
    if newest and newest.is_pending and newest.digest == sent.digest:
        return newest
    pending = Push.objects.filter(status=Push.Status.PENDING)
    for whose, rows, most in [
        ("The project has", pending.filter(project=project), MAX_PENDING_PER_PROJECT),
        ("You have", pending.filter(account=sent.account), MAX_PENDING_PER_ACCOUNT),
    ]:
        if rows.count() >= most:
            raise TooMany("too_many_pushes", f"{whose} {most} pending pushes: wait for one to finish.")
    # A project that is pushed on every commit would otherwise keep a copy of itself for each.
    outdated = project.pushes.exclude(status=Push.Status.PENDING).exclude(Q(pk=project.last_push_id))
    SourceFile.objects.filter(push__in=outdated).only("pk").delete()
    sent.created_at = timezone.now()
    sent.save(force_insert=True)
    sources = (SourceFile(push=sent, path=path, content=content) for path, content in files.items())
    SourceFile.objects.bulk_create(sources, batch_size=200)
    starting.start(sent)
    return sent
