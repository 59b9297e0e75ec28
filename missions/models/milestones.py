from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from missions.models.missions import Mission
from prove2me.models import Dated, Identified
from theorems.models import Theorem


class Milestone(Identified, Dated):
    """A step towards the goal. A deleted one stays for its history, and may link a theorem that is private."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="milestones")
    title = models.CharField(max_length=200)
    description = models.TextField()
    sort_order = models.IntegerField()
    theorem = models.ForeignKey(Theorem, models.SET_NULL, null=True, blank=True, related_name="milestones")
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    deleted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["sort_order", "created_at"]

    def __str__(self) -> str:
        return self.title

    @property
    def is_completed(self) -> bool:
        return self.theorem is not None and self.theorem.status == Theorem.Status.PROVED


class MilestoneEvent(Dated):
    """One change to a milestone. The links are columns, so that a brief can find where a theorem was unlinked."""

    class Type(models.TextChoices):
        UPDATED = "updated"
        DELETED = "deleted"

    milestone = models.ForeignKey(Milestone, models.CASCADE, related_name="events")
    event_type = models.CharField(max_length=7, choices=Type, default=Type.UPDATED)
    changed_fields = ArrayField(models.TextField(), default=list, help_text="As the API names them.")
    old_texts = models.JSONField(default=dict)
    new_texts = models.JSONField(default=dict)
    old_theorem = models.ForeignKey(Theorem, models.SET_NULL, null=True, blank=True, related_name="unlinkings")
    new_theorem = models.ForeignKey(Theorem, models.SET_NULL, null=True, blank=True, related_name="+")
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.milestone_id} {self.event_type}"
