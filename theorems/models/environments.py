from django.contrib.postgres.fields import ArrayField
from django.db import models

from prove2me.models import Dated


class Environment(Dated):
    """One Lean toolchain with one pinned library."""

    revision = models.CharField(max_length=64, unique=True, help_text="The library's commit, or else Lean's.")
    display_name = models.CharField(max_length=200)
    is_default = models.BooleanField(default=False)
    lean_version = models.CharField(max_length=40)
    lean_commit = models.CharField(max_length=64)
    toolchain_path = models.TextField(blank=True, help_text="Empty for a toolchain that is fetched.")
    elan_toolchain = models.TextField(blank=True, help_text="The name that elan fetches it by; else conda-forge does.")
    library_name = models.CharField(max_length=200, blank=True, help_text="Empty for Lean's own libraries only.")
    library_digest = models.CharField(max_length=64, blank=True, help_text="Of all that the library states.")
    roots = ArrayField(models.TextField(), help_text="The checker holds these modules and all that they import.")

    class Meta:
        ordering = ["-is_default", "-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default_environment"
            )
        ]

    def __str__(self) -> str:
        return self.display_name

    @property
    def toolchain(self) -> str:
        return f"leanprover/lean4:v{self.lean_version}"
