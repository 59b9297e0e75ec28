from django.conf import settings
from django.db import models

from theorems.models.theorems import Theorem


class Claim(models.Model):
    """Advice that someone is working on a theorem. `claims.live` says which still hold."""

    theorem = models.OneToOneField(Theorem, models.CASCADE, primary_key=True, related_name="+")
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    agent = models.TextField(blank=True, help_text="Tells one account's agents apart.")
    note = models.TextField(blank=True)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Claim on {self.theorem_id}"
