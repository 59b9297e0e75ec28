from django.contrib.postgres.fields import ArrayField
from django.db import models

from projects.models.projects import Project
from projects.models.pushes import Push
from prove2me.models import Awaited, Identified
from theorems.models import Job


class Pull(Awaited, Identified):
    """The patch that fills the `sorry`s of a project's last push. It is a cache: a request makes it again."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    push = models.ForeignKey(Push, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, blank=True, help_text="Of the push and the proofs that it is for.")
    good_until = models.DateTimeField(null=True, blank=True, help_text="Until then it is served whatever its digest.")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    status = models.CharField(max_length=7, choices=Push.Status, default=Push.Status.PENDING)
    error_message = models.TextField(blank=True)
    progress = models.JSONField(default=dict, blank=True, help_text="A `pulling.progress.Progress`.")
    done = models.PositiveIntegerField(default=0, help_text="Of `total` files.")
    total = models.PositiveIntegerField(default=0)
    patch = models.TextField(blank=True)
    files = models.JSONField(default=list, blank=True)
    filled = models.JSONField(default=list, blank=True)
    unfit = models.JSONField(default=list, blank=True)


class Reading(models.Model):
    """What Lean has said of a solution or a module, kept from one turn of a pull to the next."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="readings", db_index=False)
    key = models.UUIDField(help_text="The id of the submission or the module.")
    outline = models.BinaryField(help_text="An `Outline`, as JSON.")
    library = ArrayField(models.TextField(), default=list, help_text="The library modules that it imports.")
    refusal = models.TextField(blank=True, help_text="Why there is no outline.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "key"], name="reading_once")]

    def __str__(self) -> str:
        return str(self.key)
