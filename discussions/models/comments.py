from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from missions.models import Mission
from prove2me.models import Identified

FINDINGS = (
    "typo",
    "proof_gap",
    "missing_hypothesis",
    "counterexample",
    "strengthened",
    "generalized",
    "sharpness",
    "converse",
    "simplified_proof",
    "new_proof",
    "unfaithful",
)
TAGS = ("strategy", "reference", "attempt", *FINDINGS)


class Comment(Identified):
    """A deleted one loses its text and stays as a tombstone, so that its replies keep their place."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="comments", db_index=False)
    parent = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="replies")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    is_agent = models.BooleanField(default=False, help_text="An agent has written or edited it.")
    body = models.TextField()
    tags = ArrayField(models.TextField(), default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    updated_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["mission", "-created_at"], name="comment_by_mission")]
        constraints = [
            models.CheckConstraint(condition=Q(deleted_at=None) ^ Q(body=""), name="comment_has_text_until_deleted")
        ]

    def get_absolute_url(self) -> str:
        return reverse("comment", args=[self.mission_id, self.pk])

    @property
    def is_deleted(self) -> bool:
        return self.deleted_at is not None


class Reference(models.Model):
    """A comment's first `p2m:` link to one target. It is no foreign key: writing must not tell what exists."""

    class Type(models.TextChoices):
        THEOREM = "theorem"
        DEFINITION = "definition"
        SKETCH = "sketch"
        SOLUTION = "solution"

    TO_THEOREMS = (Type.THEOREM, Type.DEFINITION)
    TO_SUBMISSIONS = (Type.SKETCH, Type.SOLUTION)

    comment = models.ForeignKey(Comment, models.CASCADE, related_name="references", db_index=False)
    ordinal = models.PositiveIntegerField()
    type = models.CharField(max_length=10, choices=Type)
    target_id = models.UUIDField(db_index=True)
    snippet = models.TextField()

    class Meta:
        ordering = ["ordinal"]
        constraints = [models.UniqueConstraint(fields=["comment", "ordinal"], name="reference_in_order")]

    def __str__(self) -> str:
        return f"p2m:{self.type}/{self.target_id}"
