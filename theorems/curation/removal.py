"""Deleting private work, which frees its name. Nothing public can rest on it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal

from lean_worker import names
from lean_worker.errors import Rejection
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_admin
from prove2me.digests import digest_of, require_unchanged
from prove2me.errors import Conflict, Forbidden, Invalid
from prove2me.teams.access import may_change
from theorems import standing
from theorems.access import access_theorem, visible_submissions, visible_theorems
from theorems.curation import revising
from theorems.locks import lock_environment, lock_proposals
from theorems.models import Environment, Job, Premise, Publication, Rejudgement, Submission, SubmissionImport, Theorem
from theorems.models.publications import REMOVED
from theorems.publications import dependencies, versions
from theorems.queue import jobs
from theorems.submissions import verdicts

finding_uses = Signal()
"""Higher apps add to `uses` each `Use` of the theorems with these `theorem_ids`, as `reader` sees it."""
finding_notes = Signal()
"""Higher apps add to `noted` those of the `theorem_ids` on which somebody has written what would go with them."""
removing = Signal()
"""Sent with the `theorem_ids` that are about to be deleted, for higher apps to let go of them."""

IS_PROOF = Q(status__in=Submission.CHECKED) | revising.IS_OUTDATED
UNSEEN = "work that you cannot see"
GONE = Rejection("unknown_import", "unknown import: private work that this imports has been deleted.")


@dataclass(frozen=True)
class Use:
    """A mission or a proposal has chosen the theorem."""

    theorem_id: UUID
    owner_id: UUID
    """Whose `lock_proposals` guards it."""
    label: str
    """Empty if the reader may not see it."""


@transaction.atomic
def delete(sender: User, theorem: Theorem, *, cascade: bool = False, digest: str | None = None) -> list[UUID]:
    """Gives the ids of all that was deleted, as far as the sender saw it. `digest` is of `dependents_of`."""
    _lock(theorem)
    theorem = access_theorem(sender, theorem.pk)
    require_deletable(sender, theorem)
    if not cascade:
        _require_unused(sender, theorem)
    if digest is not None:
        require_unchanged(digest, digest_of(dependents_of(sender, theorem)), "What rests on it")
    doomed = versions.work_above([theorem.pk])
    seen = list(visible_theorems(sender).filter(pk__in=doomed).order_by("created_at").values_list("pk", flat=True))
    _delete(theorem.environment, doomed, "This has been deleted.")
    return seen


def require_deletable(sender: User, theorem: Theorem) -> None:
    if not theorem.is_private:
        raise Conflict("public_work", f"{theorem.name} is public, and public work is never deleted: deprecate it.")
    if not may_change(sender, theorem):
        raise Forbidden("not_submitter", "Only its submitter or an owner of its team may delete this.")


def dependents_of(reader: User, theorem: Theorem) -> list[str]:
    """Names all that rests on it, and so all that `cascade` reaches."""
    doomed = versions.work_above([theorem.pk])
    statements = [pk for pk in doomed if pk != theorem.pk]
    proofs = revising.resting_on(doomed).filter(IS_PROOF).exclude(theorem__in=doomed)
    uses = _uses(reader, doomed)
    seen = visible_theorems(reader).filter(pk__in=statements).order_by("created_at", "pk")
    proved = visible_submissions(reader).filter(pk__in=proofs).order_by("created_at", "pk")
    labels = [
        *seen.values_list("name", flat=True),
        *(f"a proof of {name}" for name in proved.values_list("theorem__name", flat=True)),
        *sorted(use.label for use in uses if use.label),
    ]
    if len(labels) < len(statements) + proofs.count() + len(uses):
        labels.append(UNSEEN)
    return list(dict.fromkeys(labels))


@transaction.atomic
def remove_private(admin: User, environment: Environment, name: str) -> None:
    """As `delete` with `cascade`, for work that the admin need not see."""
    require_admin(admin)
    _lock(_private_work(environment, name))
    # It may have been made public or removed during the wait.
    _delete(environment, versions.work_above([_private_work(environment, name).pk]), "An admin has removed this.")


def delete_unused(theorems: Collection[Theorem], disposable: QuerySet[Submission]) -> list[UUID]:
    """Delete those of these private theorems that nothing else needs, and give their ids.

    One stays if a mission or a proposal has chosen it, if a statement that stays imports it, or if it has a lesson, or
    a submission or an importing proof that is not `disposable`. Disposable submissions that import a deleted one go
    too. They are of one environment, whose lock the caller holds.
    """
    ids = _hold(Theorem.objects.filter(pk__in=[each.pk for each in theorems], is_private=True))
    others = revising.resting_on(ids).exclude(pk__in=disposable.values("pk"))
    imports = defaultdict(list)
    for importer, imported in versions.importers(ids):
        imports[importer].append(imported)
    kept = [
        *(use.theorem_id for use in _uses(None, ids)),
        *others.filter(theorem__in=ids).values_list("theorem", flat=True),
        *others.filter(IS_PROOF, imports__imported__in=ids).values_list("imports__imported", flat=True),
        *imports.keys() - ids,
    ]
    finding_notes.send(Theorem, theorem_ids=ids, noted=kept)
    while kept:
        ids.discard(pk := kept.pop())
        kept += imports.pop(pk, [])
    if ids:
        along = revising.resting_on(ids).filter(pk__in=disposable.values("pk")).values_list("pk", flat=True)
        _delete(next(iter(theorems)).environment, list(ids), "This has been deleted.", list(along))
    return list(ids)


def _lock(theorem: Theorem) -> None:
    lock_proposals(theorem.creator_id, *(use.owner_id for use in _uses(None, versions.work_above([theorem.pk]))))
    lock_environment(theorem.environment_id)


def _hold(theorems: QuerySet[Theorem]) -> set[UUID]:
    """Until the transaction ends, nobody can attach a submission or anything else to these. Gives their ids."""
    return set(theorems.select_for_update().values_list("pk", flat=True))


def _uses(reader: User | None, theorem_ids: Collection[UUID]) -> list[Use]:
    uses: list[Use] = []
    finding_uses.send(Theorem, theorem_ids=theorem_ids, reader=reader, uses=uses)
    return uses


def _require_unused(sender: User, theorem: Theorem) -> None:
    if not (dependents := dependents_of(sender, theorem)):
        return
    seen = [each for each in dependents if each != UNSEEN]
    named = seen[: dependencies.NAMES_SHOWN]
    if more := len(seen) - len(named):
        named.append(f"{more} more")
    named += dependents[len(seen) :]
    raise Conflict(
        "in_use",
        f"Other work rests on {theorem.name}: {', '.join(named)}. With cascade=true, the statements that import it and "
        "any mission whose goal is among them are deleted too, and other proofs that import them are rejected.",
    )


def _private_work(environment: Environment, name: str) -> Theorem:
    modules = [name, names.theorem_module(name), names.definition_module(name)]
    found = list(Theorem.objects.filter(environment=environment, module_name__in=modules, is_private=True))
    if len(found) != 1:
        advice = f"give its module, {' or '.join(modules[1:])}" if found else "public work is never removed"
        raise Invalid("unknown_name", f"That name matches no private work in {environment}, or several: {advice}.")
    return found[0]


def _delete(environment: Environment, doomed: list[UUID], why: str, along: Collection[UUID] = ()) -> None:
    """With their submissions, and the submissions `along`. Other proofs that import them are rejected."""
    _hold(rows := Theorem.objects.filter(pk__in=doomed))
    removing.send(Theorem, theorem_ids=doomed)
    touched = revising.resting_on(doomed)
    # Only the import keeps a failed attempt on a public theorem hidden, so it has to go too.
    lost = touched.filter(Q(theorem__in=doomed) | Q(theorem__is_private=False) | Q(pk__in=along))
    lost_ids = list(lost.values_list("pk", flat=True))
    jobs.drop(Job.objects.filter(submission__in=lost_ids))
    jobs.drop(Job.objects.filter(pk__in=Rejudgement.objects.filter(submission__in=lost_ids).values("job")))
    revising.call_off(doomed)
    verdicts.revoke(environment, touched.filter(IS_PROOF).exclude(theorem__in=doomed), GONE)
    SubmissionImport.objects.filter(imported__in=doomed).delete()
    Premise.objects.filter(theorem__in=doomed).delete()
    # Its owner keeps the text, and attempts that name it stay hidden: see `dependencies.may_be_private`.
    Publication.objects.filter(theorem__in=doomed).update(
        theorem=None, status=Publication.Status.FAILED, error_code=REMOVED, error_message=why
    )
    versions.retire(dict.fromkeys(rows.values_list("module", flat=True)))
    elsewhere = Submission.objects.filter(pk__in=lost_ids).exclude(theorem__in=doomed)
    with standing.tallying({*doomed, *elsewhere.values_list("theorem", flat=True)}):
        elsewhere.only("pk").delete()
        rows.only("pk").delete()
    versions.delete_unused(environment.pk)
