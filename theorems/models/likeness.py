"""The index of similar theorems. Like the search index it is written by triggers, in the migration `likeness`."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from theorems.models.search import PENDING_LIST, Indexed
from theorems.models.theorems import Theorem

WORD = "~"
"""Marks a trait as a word of the name or the title. Any other is a constant of the checked statement."""
EVERY_THEOREM = ""


class Likeness(Indexed):
    theorem = models.OneToOneField(Theorem, models.CASCADE, primary_key=True, related_name="+")
    traits = ArrayField(models.TextField())

    class Meta:
        indexes = [GinIndex(fields=["traits"], gin_pending_list_limit=PENDING_LIST, name="likeness_traits")]

    def __str__(self) -> str:
        return " ".join(self.traits)


class Trait(models.Model):
    """How many public theorems have it. Private ones must not show, even in a score."""

    environment_id = models.IntegerField()
    text = models.TextField(db_collation="C")
    uses = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "environment_id"], name="trait_once")]

    def __str__(self) -> str:
        return self.text
