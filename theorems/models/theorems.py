from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from prove2me.digests import digest_of
from prove2me.models import Dated, Identified
from prove2me.teams.models import Work, team_implies_private
from theorems.models.environments import Environment
from theorems.models.modules import Module

NAMING = ("name", "title", "status", "deprecated_at", "is_outdated")
"""The fields that it takes to name a theorem and show its status."""


class Declaration(Work):
    """What an author sends to publish a problem or a definition."""

    name = models.TextField()
    module_name = models.TextField()
    title = models.TextField()
    preamble = models.TextField(blank=True, help_text="For a definition, its whole code.")
    formal_statement = models.TextField(blank=True, help_text="Empty for a definition.")
    description = models.TextField(blank=True)
    source = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)

    class Meta:
        abstract = True

    @property
    def is_definition(self) -> bool:
        return not self.formal_statement


class Theorem(Declaration, Identified, Dated):
    """A published theorem or definition. Only `theorems.submissions.status` changes `status` and `first_solution`."""

    class Status(models.TextChoices):
        OPEN = "Open"
        PROVED = "Proved"
        DISPROVED = "Disproved"
        DEFINITION = "Definition"

    OWNER = "creator"

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+", db_index=False)
    module = models.OneToOneField(Module, models.PROTECT)
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=10, choices=Status)
    first_solution = models.OneToOneField(
        "Submission",
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="settled",
        help_text="Its premises were settled before it, so following these never leads round a cycle.",
    )
    readback = models.TextField(blank=True)
    readback_model = models.TextField(blank=True)
    in_public_mission = models.BooleanField(default=False, help_text="Then solving it earns its own submitter trust.")
    vote_count = models.IntegerField(default=0)
    deprecated_at = models.DateTimeField(null=True, blank=True)
    deprecated_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    replaced_at = models.DateTimeField(null=True, blank=True, help_text="When it last got a new module.")
    is_outdated = models.BooleanField(default=False, db_default=False, help_text="Its module imports a former one.")
    recompile_error = models.TextField(blank=True, default="", db_default="", help_text="Why it stays outdated.")

    class Meta:
        indexes = [
            models.Index(fields=["creator", "-created_at"], name="theorem_by_creator"),
            models.Index(fields=["-created_at"], name="theorem_by_age"),
            models.Index(fields=["id"], condition=Q(is_private=True), name="theorem_private"),
            models.Index(fields=["team", "-created_at"], condition=Q(team__isnull=False), name="theorem_by_team"),
        ]
        constraints = [
            team_implies_private("theorem"),
            models.UniqueConstraint(fields=["environment", "module_name"], name="theorem_module_name_unique"),
            models.CheckConstraint(
                condition=Q(status__in=["Proved", "Disproved"], first_solution__isnull=False)
                | Q(status__in=["Open", "Definition"], first_solution__isnull=True),
                name="theorem_settled_by_a_solution",
            ),
            models.CheckConstraint(
                condition=Q(status="Definition", formal_statement="")
                | (~Q(status="Definition") & ~Q(formal_statement="")),
                name="theorem_has_a_statement",
            ),
            models.CheckConstraint(
                condition=Q(is_outdated=False) | Q(is_private=True, status__in=["Open", "Definition"]),
                name="theorem_outdated_is_private_and_open",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def shown_status(self) -> str:
        """What a page calls it. Nobody should work on one that is deprecated or outdated, so neither is open."""
        if self.is_outdated:
            return "Outdated"
        return "Deprecated" if self.deprecated_at and self.status == self.Status.OPEN else self.status

    @property
    def why_dead(self) -> str:
        """Of a lemma that `graphs.dead_sketches` found."""
        return "disproved" if self.status == self.Status.DISPROVED else "deprecated"

    @property
    def flags(self) -> list["Audit"]:
        """Newest first."""
        return [audit for audit in reversed(list(self.audits.all())) if audit.decision == Audit.Decision.FLAG]

    @property
    def digest(self) -> str:
        """Of its Lean, its words and the warnings beside it. A proof alters nobody's opinion."""
        warnings = [self.status == self.Status.DISPROVED, bool(self.deprecated_at), [flag.pk for flag in self.flags]]
        lean = [self.module_id, self.is_outdated]
        return digest_of(self.pk, lean, self.title, self.description, self.source, self.readback, warnings)


class Audit(Identified, Dated):
    """A moderator's opinion on whether a statement says what its description says, with the words that they read."""

    class Decision(models.TextChoices):
        CONFIRM = "confirm"
        FLAG = "flag"

    theorem = models.ForeignKey(Theorem, models.CASCADE, related_name="audits")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decision = models.CharField(max_length=7, choices=Decision)
    comment = models.TextField(blank=True)
    title = models.TextField()
    description = models.TextField(blank=True)
    source = models.TextField(blank=True)

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return f"{self.decision} of {self.theorem_id}"

    @property
    def text_changed(self) -> bool:
        now = self.theorem
        return (self.title, self.description, self.source) != (now.title, now.description, now.source)
