from django.conf import settings
from django.db import models
from django.db.models import Q

from prove2me.models import Dated, Identified
from prove2me.teams.models import Work
from theorems.models import Environment, Theorem


class Project(Work, Identified, Dated):
    """A Lake package that is kept elsewhere, and pushed here whenever it changes.

    Unlike other work it keeps its team once it is public, since every push is private at first.
    """

    OWNER = "creator"

    is_own: bool
    """Whether the reader is in its audience. `access.visible_projects` adds this."""

    name = models.TextField()
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+", db_index=False)
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    is_private = models.BooleanField(default=True)
    last_push = models.OneToOneField(
        "Push",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The last one that is DONE and no dry run.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["team", "name", "environment"], condition=Q(team__isnull=False), name="project_of_team_unique"
            ),
            models.UniqueConstraint(
                fields=["creator", "name", "environment"], condition=Q(team=None), name="project_of_account_unique"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class PublicPiece(models.Model):
    """A piece as it was when its project was last made public. Outsiders see these, and so nothing of later pushes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="public_pieces")
    file = models.TextField()
    line = models.PositiveIntegerField()
    theorem = models.OneToOneField(Theorem, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"
