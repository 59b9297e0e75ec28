"""Takes solutions in and queues them. `submission_job` has them judged."""

import hashlib
from collections.abc import Sequence

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from lean_worker.errors import OUTDATED
from lean_worker.toolchain import judge_version
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Forbidden, Invalid, NotFound, TooMany
from theorems.environments import registry
from theorems.locks import lock_account
from theorems.models import Submission, Theorem
from theorems.models.jobs import RETRYABLE
from theorems.publications import dependencies, publishing
from theorems.queue import jobs
from theorems.submissions import submission_job

Status = Submission.Status


@transaction.atomic
def submit(
    author: User,
    theorem: Theorem,
    source: str,
    proof_type: str,
    explanation: str = "",
    *,
    is_agent: bool = False,
    agent: str = "",
    priority: int = 0,
) -> Submission:
    """The same bytes again give the earlier submission, unless a second try could end differently."""
    require_provable(theorem)
    registry.require_sound(theorem.environment)
    publishing.require_size(source)
    lock_account(author.pk)
    own = Submission.objects.filter(author=author)
    digest = digest_of(source)
    same = own.filter(theorem=theorem, proof_type=proof_type, source_digest=digest, deprecated_at=None)
    same = same.exclude(status__in=[Status.ERROR, Status.FAILED])
    same = same.exclude(verdict__error_code__in=RETRYABLE)
    # What an earlier judge refused, this one may accept.
    same = same.filter(Q(status__in=[Status.PENDING, *Submission.CHECKED]) | Q(verdict__judge_version=judge_version()))
    # What was refused for an earlier version of private work may suit this one.
    judged_at = F("verdict__created_at")
    is_past = Q(theorem__replaced_at__gt=judged_at) | Q(imports__imported__replaced_at__gt=judged_at)
    same = same.exclude(pk__in=same.filter(is_past).exclude(status__in=Submission.CHECKED).values("pk"))
    # A sketch whose premise has since been disproved would be FAILED now, and its sender should hear that.
    same = same.exclude(premises__theorem__status=Theorem.Status.DISPROVED)
    if earlier := same.defer("source").order_by("created_at").first():
        if explanation:
            explain(author, earlier, explanation)
        return earlier
    if own.filter(status=Status.PENDING).count() >= settings.MAX_PENDING_SUBMISSIONS:
        raise TooMany(
            "too_many_submissions",
            f"An account may have {settings.MAX_PENDING_SUBMISSIONS} pending submissions: wait for a verdict.",
        )
    submission = Submission(
        theorem=theorem,
        author=author,
        job=jobs.enqueue(submission_job.KIND, author, theorem.environment, team_id=theorem.team_id, priority=priority),
        proof_type=proof_type,
        source=source,
        source_digest=digest,
        explanation=explanation,
        is_agent=is_agent,
        agent=agent,
        team_id=theorem.team_id,
    )
    submission.is_private = theorem.is_private or dependencies.may_be_private(submission)
    submission.is_author_only = bool(theorem.team_id) and dependencies.may_be_private(submission, theorem.team_id)
    submission.save(force_insert=True)
    return submission


def require_provable(theorem: Theorem) -> None:
    if theorem.is_definition:
        raise Invalid("not_a_theorem", f"{theorem.name} is a definition: only a theorem can be proved or disproved.")
    require_up_to_date([theorem])


def require_up_to_date(theorems: Sequence[Theorem]) -> None:
    if reason := dependencies.why_outdated(theorems):
        raise Conflict(OUTDATED, reason)


def cancel(sender: User, submission: Submission) -> None:
    if sender.pk != submission.author_id:
        raise Forbidden("not_author", "Only a submission's author may cancel it.")
    jobs.cancel(submission.job)


def digest_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def explain(editor: User, submission: Submission, explanation: str) -> None:
    if editor.pk != submission.author_id:
        raise Forbidden("not_author", "Only a submission's author may change its explanation.")
    submission.explanation, submission.updated_at = explanation, timezone.now()
    if not Submission.objects.filter(pk=submission.pk).update(
        explanation=explanation, updated_at=submission.updated_at
    ):
        raise NotFound  # its theorem has just been deleted
