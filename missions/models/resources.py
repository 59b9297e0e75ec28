from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from missions.models.missions import Mission
from prove2me.models import Identified


class Resource(Identified):
    """A link to something worth reading. The server never fetches it."""

    class Type(models.TextChoices):
        PAPER = "paper"
        VIDEO = "video"
        ARTICLE = "article"
        CODE = "code"
        OTHER = "other"

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="resources")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    title = models.CharField(max_length=200)
    url = models.URLField(max_length=2048)
    type = models.CharField(max_length=7, choices=Type)
    description = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.title


class ResourceVote(models.Model):
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="votes", db_index=False)
    voter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    value = models.SmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["resource", "voter"], name="resource_vote_once"),
            models.CheckConstraint(condition=Q(value__in=[1, -1]), name="resource_vote_up_or_down"),
        ]

    def __str__(self) -> str:
        return f"{self.value:+} for {self.resource_id}"
