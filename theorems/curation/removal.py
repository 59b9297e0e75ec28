"""Frees a name that private work holds. Nothing public can rest on such work, so only its owner loses anything."""

from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q
from django.dispatch import Signal

from lean_worker import names
from lean_worker.errors import Rejection
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_admin
from prove2me.errors import Invalid
from theorems import standing
from theorems.locks import lock_environment, lock_proposals
from theorems.models import Environment, Job, Premise, Publication, Rejudgement, Submission, SubmissionImport, Theorem
from theorems.models.publications import REMOVED
from theorems.queue import jobs
from theorems.submissions import verdicts

removing = Signal()
"""Sent with the `theorem_ids` that are about to be deleted, for higher apps to let go of them."""

IMPORTERS = """
WITH RECURSIVE reached(id) AS (
    SELECT %s::uuid
    UNION
    SELECT edge.module_id FROM theorems_moduleimport edge JOIN reached ON edge.imported_id = reached.id
)
SELECT theorem.id FROM theorems_theorem theorem JOIN reached ON theorem.module_id = reached.id
"""


@transaction.atomic
def remove_private(admin: User, environment: Environment, name: str) -> None:
    """Delete it with its submissions, and the statements that import it. Other proofs that import it are rejected."""
    require_admin(admin)
    lock_proposals(_private_work(environment, name).creator_id)
    lock_environment(environment.pk)
    # It may have been made public or removed during the wait.
    module_id = _private_work(environment, name).module_id
    with connection.cursor() as cursor:
        cursor.execute(IMPORTERS, [module_id])
        doomed = [pk for (pk,) in cursor]
    removing.send(Theorem, theorem_ids=doomed)
    # Only the import keeps a failed attempt on a public theorem hidden, so it has to go too.
    hidden = SubmissionImport.objects.filter(imported__in=doomed, submission__theorem__is_private=False)
    lost = Submission.objects.filter(
        Q(theorem__in=doomed) | Q(pk__in=list(hidden.values_list("submission", flat=True)))
    )
    rejudges = Rejudgement.objects.filter(submission__in=lost).values("job")
    jobs.drop(Job.objects.filter(Q(submission__in=lost) | Q(pk__in=rejudges)))
    _reject_importers(doomed)
    # Its owner keeps the text, and attempts that name it stay hidden: see `dependencies.may_be_private`.
    Publication.objects.filter(theorem__in=doomed).update(
        theorem=None, status=Publication.Status.FAILED, error_code=REMOVED, error_message="An admin has removed this."
    )
    with standing.tallying(doomed):
        lost.exclude(theorem__in=doomed).delete()
        Theorem.objects.filter(pk__in=doomed).delete()


def _private_work(environment: Environment, name: str) -> Theorem:
    modules = [name, names.theorem_module(name), names.definition_module(name)]
    found = list(Theorem.objects.filter(environment=environment, module_name__in=modules, is_private=True))
    if len(found) != 1:
        advice = f"give its module, {' or '.join(modules[1:])}" if found else "public work is never removed"
        raise Invalid("unknown_name", f"That name matches no private work in {environment}, or several: {advice}.")
    return found[0]


def _reject_importers(doomed: list[UUID]) -> None:
    imports = SubmissionImport.objects.filter(imported__in=doomed)
    importers = Submission.objects.filter(pk__in=imports.values("submission"), status__in=Submission.CHECKED)
    gone = Rejection("unknown_import", "unknown import: an admin has removed private work that this imports.")
    for submission in importers.exclude(theorem__in=doomed).select_related("theorem__environment"):
        verdicts.revise(submission, gone, None)
    imports.delete()
    Premise.objects.filter(theorem__in=doomed).delete()
