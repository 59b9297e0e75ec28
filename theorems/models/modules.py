from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

from prove2me.models import Dated
from theorems.models.environments import Environment


class Module(Dated):
    """A Lean file that passed the judge. A trigger keeps it as it is, and it has no claim on its name."""

    id = models.UUIDField(primary_key=True, editable=False)
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()
    text = models.TextField()
    theorem_name = models.TextField(blank=True, help_text="Empty for a definition.")
    statement_line = models.PositiveIntegerField()
    export = models.BinaryField(help_text="Its constants: what it means from now on.")
    checked_statement = models.TextField(blank=True)
    constants = ArrayField(models.TextField(), default=list, help_text="Those that the checked statement names.")
    declared = models.JSONField(default=list, db_default=[], help_text="A definition's constants, with printed types.")
    has_metaprograms = models.BooleanField(default=False)
    depth = models.PositiveIntegerField(help_text="More than that of any import.")
    judge_version = models.CharField(max_length=40)

    def __str__(self) -> str:
        return self.name


class ModuleImport(models.Model):
    module = models.ForeignKey(Module, models.CASCADE, related_name="imports", db_index=False)
    imported = models.ForeignKey(Module, models.PROTECT, related_name="importers", db_index=False)
    ordinal = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["imported", "module"], name="module_importers")]
        constraints = [models.UniqueConstraint(fields=["module", "imported"], name="module_imports_once")]

    def __str__(self) -> str:
        return f"{self.module_id} imports {self.imported_id}"


class CompiledModule(models.Model):
    """A module's compiled files, for workers on any host. They are a cache, and may be deleted at any time."""

    module = models.ForeignKey(Module, models.CASCADE, related_name="+", db_index=False)
    lean_commit = models.CharField(max_length=64)
    names = ArrayField(models.TextField())
    contents = ArrayField(models.BinaryField())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["module", "lean_commit"], name="module_compiled_once")]

    def __str__(self) -> str:
        return f"{self.module_id} by {self.lean_commit}"


def light_module(path: str = "module") -> Any:
    """For `prefetch_related`: a module without its text and its constants."""
    return models.Prefetch(path, Module.objects.only("checked_statement", "has_metaprograms"))
