"""Taking down spam or a leaked secret. The text is erased, and what it stood on stays. The admin logs the reasons."""

from django.db import transaction
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Conflict
from theorems.locks import lock_environment
from theorems.models import DescriptionVersion, Job, Rating, Submission, Theorem
from theorems.queue import jobs

TAKEN_DOWN = "A moderator took this down."


def is_failed(submission: Submission) -> bool:
    return submission.status not in (*Submission.CHECKED, Submission.Status.PENDING)


def take_down_explanation(moderator: User, submission: Submission) -> None:
    require_moderator(moderator)
    submission.explanation = submission.agent = ""
    submission.save(update_fields=["explanation", "agent", "updated_at"])


@transaction.atomic
def take_down_attempt(moderator: User, submission: Submission) -> None:
    """Lean's messages quote the file, so its verdicts give way to one that keeps the status alone."""
    require_moderator(moderator)
    lock_environment(submission.theorem.environment_id)
    jobs.drop(Job.objects.filter(pk__in=submission.rejudgements.values("job")))
    submission.refresh_from_db()
    if not is_failed(submission):
        raise Conflict("not_failed", "Only a failed attempt can be taken down, since results may rest on a proof.")
    if submission.rejudgements.filter(reopenings__isnull=False).exists():
        raise Conflict("on_the_record", "This attempt must stay: it shows why a theorem was reopened.")
    verdict = submission.verdict
    assert verdict
    verdict.pk, verdict.created_at = None, timezone.now()
    verdict.error_code, verdict.error_message, verdict.diagnostics = "taken_down", TAKEN_DOWN, []
    verdict.save(force_insert=True)
    submission.verdict, submission.source, submission.source_digest = verdict, "", ""
    submission.save(update_fields=["verdict", "source", "source_digest"])
    take_down_explanation(moderator, submission)
    submission.rejudgements.all().delete()
    submission.verdicts.exclude(pk=verdict.pk).delete()


def take_down_version(moderator: User, version: DescriptionVersion) -> None:
    require_moderator(moderator)
    if version.content == version.theorem.description:
        raise Conflict("current_description", "This is the current description: edit that first.")
    version.theorem.audits.filter(description=version.content).update(description=TAKEN_DOWN)
    version.content, version.reason = TAKEN_DOWN, ""
    version.save(update_fields=["content", "reason"])


@transaction.atomic
def take_down_labels(moderator: User, theorem: Theorem) -> None:
    require_moderator(moderator)
    lock_environment(theorem.environment_id)
    Theorem.objects.filter(pk=theorem.pk).update(title=theorem.name, source="", tags=[])
    theorem.audits.exclude(title=theorem.name, source="").update(title=TAKEN_DOWN, source="")


def take_down_readback(moderator: User, theorem: Theorem) -> None:
    require_moderator(moderator)
    Theorem.objects.filter(pk=theorem.pk).update(readback="", readback_model="")


def take_down_reasoning(moderator: User, rating: Rating) -> None:
    require_moderator(moderator)
    rating.reasoning = ""
    rating.save(update_fields=["reasoning"])
