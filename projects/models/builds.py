from django.contrib.postgres.fields import ArrayField
from django.db import models

from projects.models.projects import Project
from projects.models.pushes import Push, SourceFile
from theorems.models import Job


class Build(models.Model):
    """A project's file, compiled as Lake would. It is a cache: a push makes again what it does not find."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="builds", db_index=False)
    key = models.CharField(max_length=64, help_text="A digest of its text and options, and of its imports' interfaces.")
    interface = models.CharField(max_length=64, help_text="A digest of all that its importers can tell of it.")
    part_count = models.PositiveIntegerField()
    namespaces = ArrayField(models.TextField(), help_text="Those that its commands declare.")
    outline = models.BinaryField(help_text="A `ProjectOutline`, as JSON.")
    names = ArrayField(models.TextField())
    contents = ArrayField(models.BinaryField())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="build_once")]

    def __str__(self) -> str:
        return self.key


class PushedModule(models.Model):
    """A Lean file on its way through a push. `pushing/schedule.py` explains the steps."""

    class Step(models.IntegerChoices):
        BUILD = 0
        STATE = 1
        PROVE = 2
        DONE = 3

    push = models.ForeignKey(Push, models.CASCADE, related_name="modules", db_index=False)
    source = models.OneToOneField(SourceFile, models.CASCADE, related_name="+")
    name = models.TextField()
    path = models.TextField()
    options = models.JSONField(help_text="Lean's options, as `lean -D` takes them.")
    imports = ArrayField(models.TextField(), help_text="The project's modules that it imports directly.")
    library = ArrayField(models.TextField(), help_text="The library modules that it imports, through those too.")
    digest = models.CharField(max_length=64, help_text="Of its name, text and options, and of the Lean that reads it.")
    build_key = models.CharField(max_length=64, blank=True)
    step = models.PositiveSmallIntegerField(choices=Step, default=Step.BUILD)
    next_command = models.PositiveIntegerField(default=0, help_text="Where the next turn of this step starts.")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["push", "name"], name="pushed_module_once")]

    def __str__(self) -> str:
        return self.name
