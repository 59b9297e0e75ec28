from django.conf import settings
from django.db import models

from missions.models import Mission
from prove2me.models import Dated, Identified


class Collection(Identified, Dated):
    slug = models.TextField(unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    editors = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", blank=True)

    def __str__(self) -> str:
        return self.name


class Listing(Dated):
    """A mission in a collection. Ids give the order in which they were added."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="listings", db_index=False)
    mission = models.ForeignKey(Mission, models.PROTECT, related_name="listings")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "mission"], name="listed_once")]

    def __str__(self) -> str:
        return f"{self.mission_id} in {self.collection_id}"


class Suggestion(Identified, Dated):
    class Status(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        DECLINED = "declined"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="suggestions", db_index=False)
    mission = models.ForeignKey(Mission, models.PROTECT, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    reason = models.TextField(blank=True)
    status = models.CharField(max_length=8, choices=Status, default=Status.PENDING)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "mission", "author"], name="suggested_once")]

    def __str__(self) -> str:
        return f"{self.mission_id} for {self.collection_id}"
