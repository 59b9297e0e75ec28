"""What readers add to published work."""

import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from prove2me.models import Dated, Identified
from prove2me.teams.models import Team
from theorems.models.submissions import Submission
from theorems.models.theorems import Theorem

MAX_SCORE = 10


class DescriptionVersion(Identified):
    theorem = models.ForeignKey(Theorem, models.CASCADE, related_name="description_versions")
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+", help_text="None: original."
    )
    content = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    is_private = models.BooleanField(default=False, help_text="Written while the work was private. It stays so.")
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["theorem", "is_private", "team"],
                condition=Q(editor=None),
                nulls_distinct=False,
                name="one_original_description",
            )
        ]

    def __str__(self) -> str:
        return f"{self.theorem_id} at {self.created_at}"

    @property
    def is_original(self) -> bool:
        return self.editor_id is None


class Vote(Identified, Dated):
    voter = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    theorem = models.ForeignKey(Theorem, models.CASCADE, null=True, blank=True, related_name="votes", db_index=False)
    submission = models.ForeignKey(
        Submission, models.CASCADE, null=True, blank=True, related_name="votes", db_index=False
    )
    value = models.SmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["theorem", "voter"], name="one_vote_on_a_theorem"),
            models.UniqueConstraint(fields=["submission", "voter"], name="one_vote_on_a_submission"),
            models.CheckConstraint(condition=Q(theorem=None) ^ Q(submission=None), name="vote_has_one_target"),
            models.CheckConstraint(condition=Q(value__in=[1, -1]), name="vote_is_up_or_down"),
        ]

    def __str__(self) -> str:
        return f"{self.value:+} on {self.target_id}"

    @property
    def target_type(self) -> str:
        return "theorem" if self.theorem_id else "submission"

    @property
    def target_id(self) -> uuid.UUID | None:
        return self.theorem_id or self.submission_id


class Rating(models.Model):
    rater = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    theorem = models.ForeignKey(Theorem, models.CASCADE, related_name="ratings", db_index=False)
    score = models.PositiveSmallIntegerField()
    reasoning = models.TextField(blank=True)
    rated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["theorem", "rater"], name="one_rating_of_a_theorem"),
            models.CheckConstraint(condition=Q(score__lte=MAX_SCORE), name="rating_out_of_ten"),
        ]

    def __str__(self) -> str:
        return f"{self.score} for {self.theorem_id}"


class Bookmark(models.Model):
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    theorem = models.ForeignKey(Theorem, models.CASCADE, related_name="bookmarks")
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "theorem"], name="saved_once")]

    def __str__(self) -> str:
        return f"{self.account_id} saved {self.theorem_id}"
