from django.db import models

from theorems.models.environments import Environment


class Worker(models.Model):
    """A worker process, on any host, for as long as it keeps saying that it is there."""

    id = models.UUIDField(primary_key=True)
    environment = models.ForeignKey(Environment, models.CASCADE, db_index=False)
    name = models.TextField(help_text="Its host and process id.")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
