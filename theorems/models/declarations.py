"""The indexes behind `GET /declarations`. Both can be made again from the library and the modules."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from theorems.models.search import PENDING_LIST
from theorems.models.theorems import Theorem


class LibraryIndex(models.Model):
    """A library's index file, packed, for hosts that do not have the library."""

    key = models.TextField(primary_key=True)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.key


class Signature(models.Model):
    """What a published theorem or definition declares. It is made again when private work is replaced."""

    theorem = models.OneToOneField(Theorem, models.CASCADE, primary_key=True, related_name="signature")
    size = models.IntegerField(db_index=True, help_text="Of the name and the type. The shortest come first.")
    terms = ArrayField(models.TextField(), help_text="Names, their words, constants and conclusions, each with a mark.")

    class Meta:
        indexes = [GinIndex(fields=["terms"], gin_pending_list_limit=PENDING_LIST, name="signature_terms")]

    def __str__(self) -> str:
        return " ".join(self.terms)
