import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from theorems.models import Environment


class Project(models.Model):
    """A Lake package that is kept elsewhere, and pushed here whenever it changes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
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
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
