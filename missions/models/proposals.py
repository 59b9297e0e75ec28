import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from missions.models.fields import Field
from prove2me.digests import digest_of
from prove2me.models import Dated, Identified
from prove2me.teams.models import Work
from theorems.models import Audit, Environment, Job, Publication, Theorem


class Pitch(Work, Identified, Dated):
    """What a proposal says of itself, and its mission takes over."""

    class Type(models.TextChoices):
        OPEN_PROBLEM = "OpenProblem"
        TEXTBOOK = "Textbook"
        RESEARCH_PAPER = "ResearchPaper"

    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    mission_type = models.CharField(max_length=13, choices=Type)
    fields = models.ManyToManyField(Field, related_name="%(class)ss", blank=True)
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def pitch_digest(self) -> str:
        fields = sorted(str(field.pk) for field in self.fields.all())
        return digest_of(self.name, self.description, self.mission_type, self.is_private, self.team_id, fields)


class Proposal(Pitch):
    """A mission in the making, and afterwards the record of its reviews."""

    class Status(models.TextChoices):
        DRAFT = "Draft"
        IN_REVIEW = "In review"
        CHANGES_REQUESTED = "Changes requested"
        REVIEWED = "Reviewed"
        PRIVATE = "Private"

    EDITABLE = (Status.DRAFT, Status.CHANGES_REQUESTED)
    OWNER = "owner"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=17, choices=Status, default=Status.DRAFT)
    goal = models.OneToOneField("ProposalItem", models.SET_NULL, null=True, blank=True, related_name="+")
    campaign_id = models.UUIDField(null=True, blank=True)
    job = models.OneToOneField(Job, models.PROTECT, null=True, blank=True, help_text="Set while it is being published.")
    round = models.PositiveIntegerField(default=0, help_text="How often it has entered review.")
    submitted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "-created_at"], name="proposal_by_owner"),
            models.Index(fields=["team"], condition=Q(team__isnull=False), name="proposal_by_team"),
            models.Index(fields=["submitted_at"], condition=Q(status="In review"), name="proposal_in_review"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(job__isnull=True) | Q(status__in=["Draft", "Changes requested"]),
                name="proposal_published_before_review",
            ),
            # It stays the team's after a release, since its items may hold work that stayed private.
            models.CheckConstraint(
                condition=Q(is_private=True) | Q(team=None) | Q(status="Reviewed"), name="proposal_of_a_team_is_private"
            ),
        ]

    @property
    def is_publishing(self) -> bool:
        return self.job_id is not None

    @property
    def item_order(self) -> list[uuid.UUID]:
        return [item.pk for item in self.items.all()]

    @property
    def digest(self) -> str:
        """Of all that its owner submits. Prefetch `items__theorem__audits`."""
        items = [[item.pk, item.digest, item.theorem.digest if item.theorem else None] for item in self.items.all()]
        return digest_of(self.pitch_digest, self.campaign_id, self.goal_id, items)


class ProposalItem(Identified):
    """A draft, or a reference to published work. Its text is as it was sent, under `Declaration`'s names."""

    class Kind(models.TextChoices):
        THEOREM = "theorem"
        DEFINITION = "definition"
        REFERENCE = "reference"

    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="items")
    kind = models.CharField(max_length=10, choices=Kind)
    position = models.PositiveIntegerField()
    theorem = models.ForeignKey(Theorem, models.PROTECT, null=True, blank=True, related_name="+")
    publication = models.OneToOneField(
        Publication, models.SET_NULL, null=True, blank=True, related_name="+", help_text="The last try of this version."
    )
    version = models.PositiveIntegerField(default=1)
    confirmed_digest = models.CharField(max_length=64, blank=True, help_text="Its `digest` when it was confirmed.")

    name = models.TextField(blank=True)
    module_name = models.TextField(blank=True)
    title = models.TextField(blank=True)
    preamble = models.TextField(blank=True, help_text="For a definition, its whole code.")
    formal_statement = models.TextField(blank=True)
    description = models.TextField(blank=True)
    source = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    readback = models.TextField(blank=True)
    readback_model = models.TextField(blank=True)
    readback_is_stale = models.BooleanField(default=False)
    findings = models.JSONField(default=list, blank=True, help_text="From the last time that Lean read this code.")
    checked_statement = models.TextField(blank=True, help_text="Of a draft, from the same time.")

    milestone_title = models.CharField(max_length=200, blank=True, help_text="Empty unless it is a milestone.")
    milestone_description = models.TextField(blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["proposal", "theorem"], name="item_theorem_once"),
            models.UniqueConstraint(
                fields=["proposal", "module_name"], condition=~Q(kind="reference"), name="item_module_once"
            ),
            models.CheckConstraint(
                condition=~Q(kind="reference") | Q(theorem__isnull=False), name="item_refers_to_a_theorem"
            ),
        ]

    def __str__(self) -> str:
        return self.theorem.name if self.theorem else self.name

    @property
    def is_draft(self) -> bool:
        return self.theorem_id is None

    @property
    def is_definition(self) -> bool:
        return self.theorem.is_definition if self.theorem else self.kind == self.Kind.DEFINITION

    @property
    def text(self) -> "ProposalItem | Theorem":
        """Where its name, code, description and read-back stand now."""
        return self.theorem or self

    @property
    def current_readback(self) -> str:
        return "" if self.readback_is_stale else self.text.readback

    @property
    def flags(self) -> list[Audit]:
        return self.theorem.flags if self.theorem else []

    @property
    def digest(self) -> str:
        """Of the text that a person confirms. It stays the same when a draft is published."""
        text = self.text
        statement = [text.name, text.title or text.name, text.preamble, text.formal_statement]
        if self.theorem and self.theorem.replaced_at:
            # The same text means something else once a definition under it has changed.
            statement.append(str(self.theorem.module_id))
        readback = self.current_readback and [text.readback, text.readback_model]
        milestone = [self.milestone_title, self.milestone_description]
        return digest_of(statement, text.description, text.source, readback, milestone)

    @property
    def is_confirmed(self) -> bool:
        """So any edit unconfirms it, also one that is made to the published theorem and not to the item."""
        return self.confirmed_digest == self.digest


class Review(Dated):
    """A moderator's decision on one round. A trigger keeps it as it is."""

    class Decision(models.TextChoices):
        APPROVE = "approve"
        REQUEST_CHANGES = "request_changes"

    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="reviews", db_index=False)
    round = models.PositiveIntegerField()
    name = models.CharField(max_length=200, help_text="As submitted: what a draft is called now is its owner's secret.")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decision = models.CharField(max_length=15, choices=Decision)
    report = models.TextField(blank=True)
    texts_read = models.JSONField(default=dict, blank=True, help_text="If it was sent back: see `changes`.")

    class Meta:
        ordering = ["-round"]
        constraints = [models.UniqueConstraint(fields=["proposal", "round"], name="one_review_a_round")]

    def __str__(self) -> str:
        return f"{self.name}, round {self.round}"
