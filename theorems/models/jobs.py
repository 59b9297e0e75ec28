from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from lean_worker.errors import COMPARISON_TIMEOUT, CRASH
from prove2me.teams.models import Team
from theorems.models.environments import Environment


class Job(models.Model):
    """Work for a judge, of any kind. Its times are the database's, so workers' clocks do not matter."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"

    kind = models.CharField(max_length=30)
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+", db_index=False)
    team = models.ForeignKey(
        Team,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
        help_text="It runs only while its account is a member.",
    )
    priority = models.SmallIntegerField(default=0, help_text="Higher goes first. Below 0 is background work.")
    state = models.CharField(max_length=7, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    waits_for = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="waiters")
    lease = models.UUIDField(null=True, blank=True)
    due_at = models.DateTimeField(db_default=Now(), help_text="Queued: when it may start. Running: the lease's end.")
    created_at = models.DateTimeField(db_default=Now())
    served_at = models.DateTimeField(null=True, blank=True, help_text="When a worker last took or left it.")

    class Meta:
        indexes = [
            models.Index(
                fields=["environment", "state", "-priority", "id"], condition=~Q(state="done"), name="job_unfinished"
            ),
            models.Index(
                fields=["account", "environment", "-served_at"], condition=Q(served_at__isnull=False), name="job_served"
            ),
            models.Index(
                fields=["environment", "account", "id"], condition=Q(state="queued", priority__gte=0), name="job_turns"
            ),
            models.Index(fields=["created_at"], condition=Q(kind="check"), name="job_checks"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(state="running", lease__isnull=False) | Q(state__in=["queued", "done"], lease__isnull=True),
                name="job_leased_while_running",
            )
        ]

    def __str__(self) -> str:
        # Without its kind, which would tell moderators what private work is.
        return f"job {self.pk}"


class Outcome(models.Model):
    """What the judge said of a file."""

    error_code = models.CharField(max_length=40, blank=True)
    error_message = models.TextField(blank=True)
    diagnostics = models.JSONField(default=list, blank=True)

    class Meta:
        abstract = True

    @property
    def retryable(self) -> bool:
        """Whether sending the same file again may well succeed."""
        return self.error_code in RETRYABLE


SERVICE_ERROR = "service_error"
CANCELLED = "cancelled"
RETRYABLE = (SERVICE_ERROR, COMPARISON_TIMEOUT, CRASH)
