from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models


class LogContext(models.Model):
    """Whose work a log entry is about, and where that stood. It outlasts a record that was taken down."""

    entry = models.OneToOneField(LogEntry, models.CASCADE, primary_key=True, related_name="context")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    place_type = models.ForeignKey(ContentType, models.CASCADE, null=True, blank=True, related_name="+", db_index=False)
    place_id = models.UUIDField(null=True, blank=True, db_index=True)
    place = GenericForeignKey("place_type", "place_id")

    def __str__(self) -> str:
        return f"of entry {self.entry_id}"
