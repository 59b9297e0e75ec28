from django.contrib.postgres.fields import ArrayField
from django.db import models

from prove2me.models import Awaited, Identified
from theorems.models.jobs import Job, Outcome
from theorems.models.submissions import Submission

PENDING = "PENDING"


class Check(Awaited, Outcome, Identified):
    """A try that only its sender sees. It is left out of backups, and deleted with its job after an hour."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    question = models.JSONField(help_text="A `check_job.Question`.")
    status = models.CharField(max_length=15, default=PENDING)
    goals = models.JSONField(default=list)
    extras = models.JSONField(default=dict, help_text="What only some forms of a check give, such as `premises`.")
    seconds = models.FloatField(null=True, blank=True)


class Reduction(Awaited, Outcome, Identified):
    """A request to publish a sketch together with its lemmas, as it was sent. Only its sender sees it."""

    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    theorem_id = models.UUIDField(help_text="It may be deleted, if it is private.")
    code = models.TextField()
    explanation = models.TextField(blank=True)
    described = models.JSONField(default=dict, help_text="Lemmas' descriptive fields, by their names.")
    is_agent = models.BooleanField(default=False)
    agent = models.TextField(blank=True)
    status = models.CharField(max_length=15, choices=Submission.Status, default=PENDING)
    submission = models.ForeignKey(Submission, models.SET_NULL, null=True, blank=True, related_name="+")
    lemma_ids = ArrayField(models.UUIDField(), default=list)
