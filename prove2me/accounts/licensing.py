"""Consent to the operator's licensing terms. It is recorded, and blocks nothing."""

from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.errors import Conflict


@dataclass(frozen=True)
class Licensing:
    status: Literal["inactive", "pending", "not_required", "accepted"]
    terms_version: str | None


def licensing_of(user: User) -> Licensing:
    version = settings.TERMS_VERSION
    if not version:
        return Licensing("inactive", None)
    if user.terms_accepted == version:
        return Licensing("accepted", version)
    return Licensing("not_required" if user.terms_at_signup == version else "pending", version)


def accept_terms(user: User, version: str) -> None:
    if not settings.TERMS_VERSION:
        raise Conflict("no_terms", "This server has no licensing terms, so there is nothing to accept.")
    if version != settings.TERMS_VERSION:
        raise Conflict("stale_terms", f"The terms in force are version {settings.TERMS_VERSION}: accept those.")
    if user.terms_accepted != version:
        user.terms_accepted, user.terms_accepted_at = version, timezone.now()
        user.save(update_fields=["terms_accepted", "terms_accepted_at"])
