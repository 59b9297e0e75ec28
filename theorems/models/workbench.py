import uuid

from django.db import models

from theorems.models.jobs import Job, Outcome

PENDING = "PENDING"


class Check(Outcome):
    """A try that only its sender sees. It is left out of backups, and deleted with its job after an hour."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    question = models.JSONField(help_text="A `check_job.Question`.")
    status = models.CharField(max_length=15, default=PENDING)
    goals = models.JSONField(default=list)
    extras = models.JSONField(default=dict, help_text="What only some forms of a check give, such as `premises`.")
    seconds = models.FloatField(null=True, blank=True)

    def __str__(self) -> str:
        return str(self.id)

    @property
    def is_pending(self) -> bool:
        return self.status == PENDING
