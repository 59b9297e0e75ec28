from django.conf import settings
from django.db import models
from django.db.models import Q

from prove2me.models import Dated, Identified
from prove2me.teams.models import Work, team_implies_private
from theorems.models.jobs import Job, Outcome
from theorems.models.theorems import Theorem


class Submission(Work, Identified, Dated):
    """An attempt to prove or disprove a theorem."""

    class ProofType(models.TextChoices):
        PROVE = "prove"
        DISPROVE = "disprove"

    class Status(models.TextChoices):
        PENDING = "PENDING"
        ACCEPTED = "ACCEPTED"
        SKETCH_ACCEPTED = "SKETCH_ACCEPTED"
        CE = "CE", "Compile error"
        SORRY = "SORRY"
        WA = "WA", "Wrong answer"
        FAILED = "FAILED"
        ERROR = "ERROR"

    CHECKED = (Status.ACCEPTED, Status.SKETCH_ACCEPTED)
    OWNER = "author"

    theorem = models.ForeignKey(Theorem, models.CASCADE, related_name="submissions", db_index=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    job = models.OneToOneField(Job, models.PROTECT)
    proof_type = models.CharField(max_length=8, choices=ProofType)
    source = models.TextField()
    source_digest = models.CharField(max_length=64, help_text="Empty once a moderator has taken the source down.")
    explanation = models.TextField(blank=True)
    is_agent = models.BooleanField(default=False)
    agent = models.TextField(blank=True, default="", db_default="", help_text="Tells one account's agents apart.")
    is_private = models.BooleanField(default=False, help_text="Its theorem, or something that it imports, is private.")
    is_author_only = models.BooleanField(
        default=False, db_default=False, help_text="It is on a team's theorem, and names work that the team cannot see."
    )
    status = models.CharField(max_length=15, choices=Status, default=Status.PENDING)
    verdict = models.OneToOneField("Verdict", models.RESTRICT, null=True, blank=True, related_name="+")
    vote_count = models.IntegerField(default=0)
    updated_at = models.DateTimeField(auto_now=True)
    accepted_at = models.DateTimeField(null=True, blank=True)
    deprecated_at = models.DateTimeField(null=True, blank=True)
    deprecated_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")

    dead_lemmas: list[Theorem]
    """Set by `graphs.dead_sketches.mark_dead`."""

    class Meta:
        indexes = [
            models.Index(fields=["theorem", "-created_at"], name="submission_by_theorem"),
            models.Index(fields=["author", "-created_at"], name="submission_by_author"),
            models.Index(fields=["-created_at"], name="submission_by_age"),
            models.Index(fields=["author"], condition=Q(status="PENDING"), name="submission_pending"),
        ]
        constraints = [
            team_implies_private("submission"),
            models.CheckConstraint(
                condition=Q(status="ACCEPTED", accepted_at__isnull=False)
                | (~Q(status="ACCEPTED") & Q(accepted_at__isnull=True)),
                name="submission_accepted_at_a_time",
            ),
            models.CheckConstraint(
                condition=Q(status="PENDING") | Q(verdict__isnull=False), name="submission_finished_by_a_verdict"
            ),
        ]

    @property
    def shown_status(self) -> str:
        if self.status != self.Status.SKETCH_ACCEPTED:
            return self.status
        return "Deprecated" if self.deprecated_at else "Dead sketch" if self.dead_lemmas else self.status

    @property
    def file_path(self) -> str:
        return f"solutions/{self.id}.lean"


class Verdict(Outcome, Dated):
    """One judgement of a submission. A trigger keeps it as it is; a later one supersedes it."""

    class Event(models.TextChoices):
        JUDGED = "judged"
        CLOSED = "closed"
        """The last premise of a sketch was proved. As with `REOPENED`, Lean did not run again."""
        REOPENED = "reopened"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="verdicts")
    status = models.CharField(max_length=15, choices=Submission.Status)
    event = models.CharField(max_length=8, choices=Event, default=Event.JUDGED, db_default=Event.JUDGED)
    seconds = models.FloatField(null=True, blank=True)
    toolchain = models.CharField(max_length=100)
    library_revision = models.CharField(max_length=64)
    judge_version = models.CharField(max_length=40)

    def __str__(self) -> str:
        return self.status


class SubmissionImport(models.Model):
    """A platform module that a submission's header names, used or not; or a private one that a failed file mentions."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="imports", db_index=False)
    imported = models.ForeignKey(Theorem, models.RESTRICT, related_name="importing_submissions", db_index=False)
    ordinal = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["imported", "submission"], name="submission_importers")]
        constraints = [models.UniqueConstraint(fields=["submission", "imported"], name="submission_imports_once")]

    def __str__(self) -> str:
        return f"{self.submission_id} imports {self.imported_id}"


class Premise(models.Model):
    """A platform theorem that a checked proof really uses, whether it imports it directly or not."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="premises", db_index=False)
    theorem = models.ForeignKey(Theorem, models.RESTRICT, related_name="uses")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "theorem"], name="premise_once")]

    def __str__(self) -> str:
        return f"{self.submission_id} uses {self.theorem_id}"
