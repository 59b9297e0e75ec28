from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from missions.models.proposals import Pitch, Proposal
from prove2me.teams.models import team_implies_private
from theorems.models import Theorem

COMPLETE = (Theorem.Status.PROVED, Theorem.Status.DISPROVED)
"""The statuses of a complete mission's goal."""


class Mission(Pitch):
    OWNER = "captain"

    proposal = models.OneToOneField(Proposal, models.PROTECT)
    captain = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    goal = models.ForeignKey(Theorem, models.PROTECT, related_name="+")
    is_listed = models.BooleanField(default=True, help_text="An unlisted mission can still be read by its id.")
    release_requested_at = models.DateTimeField(null=True, blank=True)
    approved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["-created_at"], name="mission_by_age"),
            models.Index(fields=["team"], condition=Q(team__isnull=False), name="mission_by_team"),
        ]
        constraints = [
            team_implies_private("mission"),
            models.UniqueConstraint(Lower("name"), condition=Q(is_private=False), name="mission_name_unique_in_public"),
            models.CheckConstraint(
                condition=Q(is_private=True, approved_at__isnull=True) | Q(is_private=False, approved_at__isnull=False),
                name="mission_public_by_approval",
            ),
        ]

    @property
    def awaits_release(self) -> bool:
        return self.is_private and self.release_requested_at is not None


class Membership(models.Model):
    """Only `missions.membership` writes these."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="memberships", db_index=False)
    theorem = models.ForeignKey(Theorem, models.CASCADE, related_name="memberships")
    is_chosen = models.BooleanField(help_text="The captain put it there, and not a proof.")

    class Meta:
        indexes = [models.Index(fields=["mission"], condition=Q(is_chosen=True), name="membership_chosen")]
        constraints = [models.UniqueConstraint(fields=["mission", "theorem"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.theorem_id} in {self.mission_id}"
