from typing import ClassVar
from uuid import UUID

from django.conf import settings
from django.db import models
from django.db.models import Q

from prove2me.models import Dated, Identified

MAX_NAME = 100


class Team(Identified, Dated):
    name = models.CharField(max_length=MAX_NAME)

    def __str__(self) -> str:
        return self.name


class Member(Dated):
    """An invitation until it is `joined`. Leaving deletes it."""

    class Role(models.TextChoices):
        MEMBER = "member"
        OWNER = "owner"

    team = models.ForeignKey(Team, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=6, choices=Role)
    joined = models.BooleanField(default=False)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["created_at", "id"]
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="team_member_once")]

    def __str__(self) -> str:
        return f"{self.user_id} in {self.team_id}"


class Work(models.Model):
    """What has an audience: everybody, one team, or its owner alone. `theorems.access.seen_by` is the rule."""

    OWNER: ClassVar[str]
    """The field that holds the owning account."""

    is_private = models.BooleanField(default=False)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)

    class Meta:
        abstract = True

    @property
    def visibility(self) -> str:
        return "private" if self.is_private else "public"

    @property
    def audience_id(self) -> UUID:
        """The id of its team or else of its owner. A public proposal or project still holds work that is theirs."""
        return self.team_id or getattr(self, f"{self.OWNER}_id")

    @property
    def private_to(self) -> UUID | None:
        """Its audience, and None if it is public."""
        return self.audience_id if self.is_private else None


def team_implies_private(table: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=Q(is_private=True) | Q(team=None), name=f"{table}_of_a_team_is_private")
