from django.conf import settings
from django.db import models

from prove2me.models import Dated, Identified


class Field(Identified, Dated):
    """An area of mathematics, under which missions are filed."""

    slug = models.TextField(unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    icon_url = models.URLField(max_length=2048, blank=True)
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
