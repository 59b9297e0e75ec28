from django.db import models
from django.db.models import Q

from prove2me.models import Dated
from theorems.models.jobs import Job
from theorems.models.submissions import Submission, Verdict
from theorems.models.theorems import Theorem


class Rejudgement(models.Model):
    """An order to judge a finished submission again, and what came of it."""

    class Result(models.TextChoices):
        WAITING = "waiting"
        CONFIRMED = "confirmed"
        REVOKED = "revoked"
        """It had passed, and does not now."""
        CHANGED = "changed"
        """It had been rejected, and now passes or is rejected with another status."""
        UNDECIDED = "undecided"
        """The judge met a limit or a fault, so the earlier verdict stands."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="rejudgements")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    reason = models.TextField(blank=True, help_text="Shown to whoever can see the submission.")
    is_strict = models.BooleanField(default=False, help_text="A file that meets a limit is rejected, as a new one is.")
    result = models.CharField(max_length=9, choices=Result, default=Result.WAITING)
    verdict = models.OneToOneField(Verdict, models.RESTRICT, null=True, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(result="waiting", verdict__isnull=True) | (~Q(result="waiting") & Q(verdict__isnull=False)),
                name="rejudgement_finished_by_a_verdict",
            )
        ]

    def __str__(self) -> str:
        return f"{self.submission_id}: {self.result}"


class Reopening(Dated):
    """A theorem was settled, and a rejudge took away its proof or one that it rested on."""

    theorem = models.ForeignKey(Theorem, models.CASCADE, related_name="reopenings")
    earlier_status = models.CharField(max_length=10, choices=Theorem.Status)
    earlier_solution = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    cause = models.ForeignKey(Rejudgement, models.CASCADE, related_name="reopenings")

    def __str__(self) -> str:
        return f"{self.theorem_id} was {self.earlier_status}"
