from django.db import models

from projects.models.projects import Project
from theorems.models import Theorem


class Piece(models.Model):
    """A theorem or a definition that was cut from a project's file."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pieces", db_index=False)
    key = models.TextField(help_text="Finds it again in the next push.")
    name = models.TextField()
    file = models.TextField()
    line = models.PositiveIntegerField()
    theorem = models.OneToOneField(Theorem, models.CASCADE, related_name="piece")
    kept_inside = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="piece_key_unique")]

    def __str__(self) -> str:
        return self.name
