from typing import TypedDict

from django.conf import settings
from django.db import models

from projects.models.projects import Project
from prove2me.models import Awaited, Dated, Identified
from theorems.models.jobs import Job, Outcome


class Change(models.TextChoices):
    NEW = "new"
    SAME = "same", "Unchanged"
    PROOF = "proof", "New proof"
    REPLACED = "replaced"
    REMOVED = "removed"
    KEPT_INSIDE = "kept_inside", "Kept inside"
    REFUSED = "refused"


class Reported(TypedDict):
    """What a push did with one declaration."""

    name: str
    file: str
    line: int
    theorem_id: str | None
    change: str
    reason: str


class Push(Awaited, Outcome, Identified, Dated):
    """A project's sources as they were sent once, and what became of them."""

    class Status(models.TextChoices):
        PENDING = "PENDING"
        DONE = "DONE"
        FAILED = "FAILED"

    project = models.ForeignKey(Project, models.CASCADE, related_name="pushes", db_index=False)
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=7, choices=Status, default=Status.PENDING)
    commit = models.TextField(blank=True)
    source_url = models.TextField(blank=True)
    dry_run = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, blank=True, help_text="Of its files' paths and contents.")
    job = models.OneToOneField(
        Job, models.SET_NULL, null=True, blank=True, related_name="+", help_text="The one that opens or closes it."
    )
    stage = models.TextField(blank=True)
    done = models.PositiveIntegerField(default=0, help_text="Of `total`, within the stage.")
    total = models.PositiveIntegerField(default=0)
    declarations = models.JSONField(default=list, blank=True, help_text="A list of `Reported`.")
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["project", "-created_at"], name="push_by_project")]


class SourceFile(models.Model):
    """A Lean file of a push, or its lakefile, `lean-toolchain` or `lake-manifest.json`."""

    push = models.ForeignKey(Push, models.CASCADE, related_name="files", db_index=False)
    path = models.TextField(help_text="From the project's root, with `/`.")
    content = models.BinaryField(help_text="Exactly as it was sent, so that a patch fits.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["push", "path"], name="source_file_once")]

    def __str__(self) -> str:
        return self.path

    @property
    def text(self) -> str:
        """As Lean reads it. Raises `UnicodeDecodeError` unless it is UTF-8, which `layout.read` checks."""
        return bytes(self.content).decode("utf-8-sig").replace("\r\n", "\n")
