"""Makes a project's work public, as it stands. New pieces are private until this is done again."""

from django.db import transaction
from django.db.models import Exists, OuterRef

from projects.access import standing_pieces
from projects.models import Project, PublicPiece, Push
from prove2me.accounts.models import User
from prove2me.digests import require_unchanged
from prove2me.errors import Conflict, Forbidden
from prove2me.teams.access import controls
from theorems.curation import visibility
from theorems.locks import lock_environment
from theorems.models import Theorem


def has_unreleased_work(project: Project) -> bool:
    """A theorem that was made public by itself counts too, since outsiders do not see it as a piece yet."""
    released = PublicPiece.objects.filter(theorem=OuterRef("theorem"))
    return standing_pieces().filter(~Exists(released), project=project).exists()


def disclosure_of(user: User, project: Project) -> visibility.Disclosure:
    return visibility.disclosure_of(_theorems(user, project))


@transaction.atomic
def make_public(user: User, project: Project, seen: str | None = None) -> visibility.Disclosure:
    """`seen` is the digest of the disclosure that a page showed."""
    lock_environment(project.environment_id)
    theorems = _theorems(user, project)
    # The row's lock keeps a new push from arriving meanwhile.
    Project.objects.filter(pk=project.pk).update(is_private=False)
    if pending := project.pushes.filter(status=Push.Status.PENDING, dry_run=False).only("pk").first():
        raise Conflict("push_pending", f"Push {pending.pk} is pending, so the project is half changed: wait for it.")
    disclosure = visibility.make_public(user, theorems)
    require_unchanged(seen, disclosure.digest, "The project")
    # The same public theorem may be a piece of another project, which then keeps it.
    PublicPiece.objects.filter(project=project).delete()
    places = standing_pieces().filter(project=project).values("file", "line", "theorem_id")
    PublicPiece.objects.bulk_create((PublicPiece(project=project, **place) for place in places), ignore_conflicts=True)
    project.is_private = False
    return disclosure


def _theorems(user: User, project: Project) -> list[Theorem]:
    if not controls(user, project):
        raise Forbidden("not_owner", "Only its owner, or an owner of its team, may make a project public.")
    return list(Theorem.objects.filter(pk__in=standing_pieces().filter(project=project).values("theorem")))
