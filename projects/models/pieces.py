from django.contrib.postgres.fields import ArrayField
from django.db import models

from projects.models.projects import Project
from projects.models.pushes import Change
from theorems.models import Submission, Theorem


class Piece(models.Model):
    """A command of a project's file, as the last push that had it left it: a problem, a definition, or refused."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pieces", db_index=False)
    key = models.TextField(help_text="The name of its platform module, by which the next push finds it again.")
    name = models.TextField()
    file = models.TextField()
    line = models.PositiveIntegerField()
    number = models.PositiveIntegerField(default=0, help_text="Of its command in the file's outline.")
    theorem = models.OneToOneField(Theorem, models.CASCADE, null=True, blank=True, related_name="piece")
    kept_inside = models.BooleanField(default=False, help_text="It is a theorem, and was published as a definition.")
    is_refused = models.BooleanField(default=False, help_text="Then `theorem` is an earlier version, if any.")
    is_removed = models.BooleanField(
        default=False, help_text="The project no longer has it, but others' work needs it."
    )

    keyword = models.TextField(blank=True, help_text="The first word of its command.")
    names = ArrayField(models.TextField(), default=list, help_text="The constants that it declares.")
    theorems = ArrayField(models.TextField(), default=list, help_text="Those that are theorems.")
    sealed = ArrayField(models.TextField(), default=list, help_text="Those that other modules cannot unfold.")
    is_ambient = models.BooleanField(default=False, help_text="What depends on it may show no trace of that.")
    has_initializer = models.BooleanField(default=False, help_text="It runs code in each file that imports it.")
    is_unconfirmed = models.BooleanField(
        default=False, help_text="A program that the kernel may not know for the same."
    )
    is_hidden = models.BooleanField(default=False, help_text="The project's other files cannot see it.")
    library = ArrayField(models.TextField(), default=list, help_text="The library modules that its module imports.")

    module_id = models.UUIDField(null=True, blank=True, help_text="The module that a push gave its theorem.")
    meaning = models.CharField(max_length=64, blank=True, help_text="A digest of what that module means.")
    docstring = models.TextField(blank=True)
    has_proof = models.BooleanField(default=False, help_text="In the project, a whole or a half-finished one.")
    proof = models.ForeignKey(Submission, models.SET_NULL, null=True, blank=True, related_name="+")
    proof_digest = models.CharField(max_length=64, blank=True)
    build_key = models.CharField(max_length=64, blank=True, help_text="Of the build from which nothing is left to do.")

    push_id = models.UUIDField(null=True, blank=True)
    change = models.CharField(max_length=11, choices=Change, default=Change.NEW)
    reason = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["project", "file"], name="piece_by_file")]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="piece_key_unique")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_intact(self) -> bool:
        """Whether its theorem is still as a push left it."""
        return bool(self.theorem and self.theorem.module_id == self.module_id and not self.theorem.is_outdated)
