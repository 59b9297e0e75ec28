"""Columns that tables in all the apps have."""

import uuid
from typing import Any

from django.db import models
from django.utils import timezone


class Identified(models.Model):
    """A row whose id users see. It is random, so it does not tell what other rows exist."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.id)


class Dated(models.Model):
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Awaited:
    """For a row whose sender polls it until a worker has given it another `status`."""

    status: Any

    @property
    def is_pending(self) -> bool:
        return bool(self.status == "PENDING")
