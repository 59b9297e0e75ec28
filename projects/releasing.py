"""Makes a project's work public, as it stands. Later pushes are private until this is done again."""

from django.db import transaction

from projects.models import Project, PublicPiece, Push
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Forbidden
from prove2me.teams.access import controls
from theorems.curation import visibility
from theorems.locks import lock_environment
from theorems.models import Theorem


@transaction.atomic
def make_public(user: User, project: Project) -> visibility.Disclosure:
    if not controls(user, project):
        raise Forbidden("not_owner", "Only its owner, or an owner of its team, may make a project public.")
    lock_environment(project.environment_id)
    # The row's lock keeps a new push from arriving meanwhile.
    Project.objects.filter(pk=project.pk).update(is_private=False)
    if pending := project.pushes.filter(status=Push.Status.PENDING, dry_run=False).only("pk").first():
        raise Conflict("push_pending", f"Push {pending.pk} is pending, so the project is half changed: wait for it.")
    theorems = Theorem.objects.filter(pk__in=project.pieces.values("theorem"))
    disclosure = visibility.make_public(user, list(theorems))
    PublicPiece.objects.filter(project=project).delete()
    PublicPiece.objects.bulk_create(
        (PublicPiece(project=project, **place) for place in project.pieces.values("file", "line", "theorem_id")),
        update_conflicts=True,
        unique_fields=["theorem"],
        update_fields=["project", "file", "line"],
    )
    project.is_private = False
    return disclosure
