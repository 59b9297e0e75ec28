"""What replacing private work leaves to do."""

from django.db import models

from theorems.models.jobs import Job
from theorems.models.modules import Module
from theorems.models.theorems import Theorem


class FormerModule(models.Model):
    """The module of work that was replaced or deleted. It stays for as long as outdated work imports it."""

    module = models.OneToOneField(Module, models.CASCADE, primary_key=True, related_name="former")
    theorem = models.ForeignKey(Theorem, models.SET_NULL, null=True, blank=True, related_name="former_modules")

    def __str__(self) -> str:
        return f"{self.module_id} was {self.theorem_id}"


class Recompilation(models.Model):
    """Outdated work that waits to be compiled again from its own text."""

    theorem = models.OneToOneField(Theorem, models.CASCADE, primary_key=True, related_name="recompilation")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return str(self.theorem_id)
