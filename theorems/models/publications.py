from django.conf import settings
from django.db import models
from django.db.models import Q

from prove2me.models import Dated, Identified
from prove2me.teams.models import team_implies_private
from theorems.models.environments import Environment
from theorems.models.jobs import Job, Outcome
from theorems.models.modules import Module
from theorems.models.theorems import Declaration, Theorem

REMOVED = "removed"
"""The error code of private work that was published, and then deleted."""
REPLACEMENT = "replacement"
"""The kind of job of a publication that may replace private work."""


class Publication(Declaration, Outcome, Identified, Dated):
    """A request to publish, as it was sent. The API calls it a publish job. An import's job cuts it first."""

    class Status(models.TextChoices):
        PENDING = "PENDING"
        COMPILING = "COMPILING"
        PUBLISHED = "PUBLISHED"
        FAILED = "FAILED"
        ERROR = "ERROR"

    UNFINISHED = (Status.PENDING, Status.COMPILING)
    OWNER = "account"

    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    agent = models.TextField(blank=True, default="", db_default="", help_text="Tells one account's agents apart.")
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+", db_index=False)
    job = models.ForeignKey(Job, models.PROTECT, related_name="publications")
    status = models.CharField(max_length=9, choices=Status, default=Status.PENDING)
    checked = models.ForeignKey(
        Module,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Kept until its job ends.",
    )
    theorem = models.ForeignKey(Theorem, models.CASCADE, null=True, blank=True, related_name="publications")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [
            models.Index(fields=["account", "-created_at"], name="publication_by_account"),
            models.Index(fields=["account", "module_name"], name="publication_by_module"),
            models.Index(fields=["module_name"], condition=Q(team__isnull=False), name="publication_of_a_team"),
            models.Index(
                fields=["account"], condition=Q(status__in=["PENDING", "COMPILING"]), name="publication_unfinished"
            ),
        ]
        constraints = [
            team_implies_private("publication"),
            models.CheckConstraint(
                condition=Q(status="PUBLISHED", theorem__isnull=False)
                | (~Q(status="PUBLISHED") & Q(theorem__isnull=True)),
                name="publication_published_as_a_theorem",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def kind(self) -> str:
        return "definition" if self.is_definition else "problem"
