from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from prove2me.models import Dated, Identified
from prove2me.teams.models import Team
from theorems.models import Submission, Theorem

ROLES = ("solver", "checker", "captain")
KEY_HELP = "The API key that it came through. On private work, each counts as an account."


class Lesson(Identified):
    """Something that a solver learnt. `lessons.credit` derives its score, so that no verdict can leave one stale."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    key_id = models.UUIDField(null=True, blank=True, help_text=KEY_HELP)
    text = models.TextField()
    roles = ArrayField(models.TextField(), default=list, blank=True, help_text="Empty for all.")
    theorems = models.ManyToManyField(Theorem, related_name="lessons", help_text="Where it was learnt.")
    evidence = models.ManyToManyField(Submission, related_name="+", blank=True)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="merged_from")
    withdrawn_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    @property
    def is_withdrawn(self) -> bool:
        return self.withdrawn_by_id is not None


class LessonVersion(Dated):
    """A lesson as it stood after it was written or changed."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="versions")
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    is_withdrawn = models.BooleanField()
    is_private = models.BooleanField(default=False, help_text="Written while the work was private. It stays so.")
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.lesson_id} at {self.created_at}"


class Reaction(Dated):
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="reactions", db_index=False)
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    key_id = models.UUIDField(null=True, blank=True, help_text=KEY_HELP)
    value = models.SmallIntegerField()
    theorem = models.ForeignKey(Theorem, models.SET_NULL, null=True, blank=True, related_name="+")
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["lesson", "account", "key_id"], nulls_distinct=False, name="one_reaction"),
            models.CheckConstraint(condition=Q(value__in=[1, -1]), name="reaction_agrees_or_disputes"),
        ]

    def __str__(self) -> str:
        return f"{self.value:+} on {self.lesson_id}"


class LessonUse(models.Model):
    """A submission's author says that it followed the lesson."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="uses", db_index=False)
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="lesson_uses")
    key_id = models.UUIDField(null=True, blank=True, help_text=KEY_HELP)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lesson", "submission"], name="followed_once")]

    def __str__(self) -> str:
        return f"{self.submission_id} followed {self.lesson_id}"
