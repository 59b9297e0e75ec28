"""Stores what a turn has decided: it publishes new pieces, and replaces those that have changed."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from lean_worker.errors import Rejection
from projects.models import Piece, PushedModule
from projects.models.pushes import Change
from projects.pushing.stating import Checked, Decision
from theorems.curation import editing, revising
from theorems.models import Job, Publication, Theorem
from theorems.publications import predecessors, publication_job, versions
from theorems.queue import jobs


def store(job: Job, module: PushedModule, decisions: Sequence[Decision]) -> None:
    push, pieces = module.push, [each.piece for each in decisions]
    # Another file of this push may have taken one of the names meanwhile.
    if push.project.pieces.filter(push_id=push.pk, key__in=[each.key for each in pieces]).exists():
        raise jobs.Stale
    versions.require_unchanged(read := [each.theorem for each in pieces if each.theorem])
    versions.require_same_audience(read)
    publications = {each.piece.key: _kept(job, module, each.checked) for each in decisions if each.checked}
    replaced = [(each.theorem, publications[each.key]) for each in pieces if each.theorem and each.key in publications]
    try:
        revising.replace(replaced)
        new = [(each, each.module_id) for each in pieces if each.change == Change.NEW and each.module_id]
        for piece, _ in new:
            predecessors.require_free_name(publications[piece.key])
        attached = publication_job.attach({publications[each.key]: module_id for each, module_id in new})
        for (piece, _), theorem in zip(new, attached, strict=True):
            piece.theorem = theorem
    except Rejection:
        raise jobs.Stale from None  # somebody has taken a name or made work public meanwhile
    own = Theorem.objects.filter(is_private=True)
    described = {
        each.piece.theorem_id: each.description for each in decisions if each.piece.theorem_id and each.description
    }
    for theorem in own.filter(pk__in=described):
        editing.describe(push.account, theorem, described[theorem.pk], "Its docstring has changed.")
    returned = [each.theorem_id for each in pieces if each.theorem_id and each.is_removed]
    own.filter(pk__in=returned).update(deprecated_at=None, deprecated_by=None)
    for piece in pieces:
        piece.pk, piece.is_removed = None, False
    fields = [each.name for each in Piece._meta.concrete_fields if each.name not in ("id", "project", "key")]
    Piece.objects.bulk_create(pieces, update_conflicts=True, update_fields=fields, unique_fields=["project", "key"])


def _kept(job: Job, module: PushedModule, checked: Checked) -> Publication:
    assert checked.published
    push = module.push
    publication = Publication.objects.create(
        **asdict(checked.item) | {"source": push.source_url},
        account=push.account,
        environment_id=job.environment_id,
        job=job,
        is_private=True,
        team_id=push.project.team_id,
    )
    publication_job.keep(publication, checked.published, [UUID(key) for key in checked.module.imports])
    return publication
