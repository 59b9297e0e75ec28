"""Making private work public, which is for good."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.errors import Conflict, Forbidden, NotFound
from theorems import standing
from theorems.locks import lock_environment
from theorems.models import Submission, SubmissionImport, Theorem
from theorems.publications import dependencies

# Public work stands on public work alone, so the walk ends wherever it meets some.
PRIVATE_CLOSURE = """
WITH RECURSIVE reached(id, module_id) AS (
    SELECT id, module_id FROM theorems_theorem WHERE id = ANY(%s) AND is_private
    UNION
    SELECT needed.id, needed.module_id FROM reached, LATERAL (
        SELECT theorem.id, theorem.module_id, theorem.is_private FROM theorems_moduleimport edge
        JOIN theorems_theorem theorem ON theorem.module_id = edge.imported_id
        WHERE edge.module_id = reached.module_id
        UNION ALL
        SELECT theorem.id, theorem.module_id, theorem.is_private FROM theorems_submission proof
        JOIN theorems_submissionimport edge ON edge.submission_id = proof.id
        JOIN theorems_theorem theorem ON theorem.id = edge.imported_id
        WHERE proof.theorem_id = reached.id AND proof.status IN ('ACCEPTED', 'SKETCH_ACCEPTED')
    ) needed WHERE needed.is_private
)
SELECT id FROM reached ORDER BY id
"""


def make_own_public(owner: User, theorem: Theorem) -> list[UUID]:
    if theorem.creator_id != owner.pk:
        raise Forbidden("not_owner", "Only its submitter may make a theorem public, and this one is public already.")
    return make_public(owner, [theorem])


@transaction.atomic
def make_public(owner: User, theorems: Sequence[Theorem]) -> list[UUID]:
    """Publish these, with all that they and their checked proofs import, and give the ids of those that were private.

    Roots that are public already are passed over, whoever submitted them.
    """
    if any(each.is_private and each.creator_id != owner.pk for each in theorems):
        raise NotFound
    lock_environment(*(each.environment_id for each in theorems))
    with connection.cursor() as cursor:
        cursor.execute(PRIVATE_CLOSURE, [[each.pk for each in theorems]])
        released: list[UUID] = [pk for (pk,) in cursor]
    if pending := Submission.objects.filter(theorem__in=released, status=Submission.Status.PENDING).first():
        raise Conflict(
            "submission_pending",
            f"Submission {pending.pk} is pending, so what it imports is not known yet: wait for its verdict.",
        )
    with standing.tallying(released):
        Theorem.objects.filter(pk__in=released).update(is_private=False)
        _release_submissions(owner, released)
    for theorem in theorems:
        theorem.is_private = False
    return released


def _release_submissions(owner: User, released: Collection[UUID]) -> None:
    """A submission is as visible as its theorem and its imports, so this also frees attempts that waited for these."""
    importers = SubmissionImport.objects.filter(imported__in=released).values_list("submission_id", flat=True)
    freed = Submission.objects.filter(
        Q(theorem__in=released) | Q(pk__in=list(importers)), is_private=True, theorem__is_private=False
    ).exclude(imports__imported__is_private=True)
    failed = freed.exclude(status__in=Submission.CHECKED).values_list("pk", "theorem__environment_id", "source")
    kept = [pk for pk, place, source in failed.iterator(100) if dependencies.may_be_private(owner.pk, place, source)]
    freed.exclude(pk__in=kept).update(is_private=False, updated_at=timezone.now())
