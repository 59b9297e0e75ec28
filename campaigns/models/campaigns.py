from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from missions.models import Mission
from prove2me.models import Dated, Identified
from theorems.models import Job, Theorem

DECIMAL = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"


class Campaign(Identified, Dated):
    class ValueType(models.TextChoices):
        INTEGER = "integer"
        REAL = "real"

    class BoundType(models.TextChoices):
        LOWER = "lower"
        UPPER = "upper"

    class Direction(models.TextChoices):
        HIGHER = "higher", "Higher is better"
        LOWER = "lower", "Lower is better"

    class Status(models.TextChoices):
        ACTIVE = "active"
        CLOSED = "closed"

    slug = models.TextField(unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    foundation = models.ForeignKey(Mission, models.PROTECT, related_name="+")
    value_type = models.CharField(max_length=7, choices=ValueType)
    bound_type = models.CharField(max_length=5, choices=BoundType)
    value_direction = models.CharField(max_length=6, choices=Direction)
    status = models.CharField(max_length=6, choices=Status, default=Status.ACTIVE)

    template_theorem = models.TextField(help_text="Of the theorem that the statement declares.")
    template_title = models.CharField(max_length=200, help_text="Of the goal, and of an entry's mission.")
    template_preamble = models.TextField(blank=True)
    template_statement = models.TextField()
    template_nl = models.TextField()
    template_tags = ArrayField(models.TextField(), default=list, blank=True)

    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name


class Entry(Identified, Dated):
    """A public mission whose goal the judge has found to be the template at this value."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="entries")
    mission = models.OneToOneField(Mission, models.PROTECT, related_name="entry")
    value = models.TextField(help_text="A decimal, digit for digit as it was attested.")
    attested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    recorded_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["recorded_at", "created_at"]
        verbose_name_plural = "entries"
        constraints = [models.CheckConstraint(condition=Q(value__regex=DECIMAL), name="entry_value_is_a_decimal")]

    def __str__(self) -> str:
        return f"{self.value} in {self.campaign}"

    @property
    def is_proved(self) -> bool:
        return self.mission.goal.status == Theorem.Status.PROVED


class Comparison(models.Model):
    """The judge's answer to whether a filled template compiles and, if there is a goal, states the same as that."""

    class Result(models.TextChoices):
        WAITING = "waiting"
        SAME = "same"
        REFUSED = "refused"
        ERROR = "error"

    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    goal = models.ForeignKey(Theorem, models.PROTECT, null=True, blank=True, related_name="+")
    name = models.TextField()
    preamble = models.TextField(blank=True)
    statement = models.TextField()
    result = models.CharField(max_length=7, choices=Result, default=Result.WAITING)
    message = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.goal_id}: {self.result}"
