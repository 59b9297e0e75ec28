"""Names and slugs. A mission's name is unique among public missions, in any case."""

import re

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Lower

from missions.campaigning import HOLE
from missions.models import Mission
from prove2me.errors import Conflict, Invalid


def slug_of(name: str) -> str:
    if slug := re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-"):
        return slug
    raise Invalid("empty_slug", "The name cannot be turned into a URL: include a letter from a to z, or a digit.")


def require_usable(name: str, mission: Mission | None = None) -> None:
    if HOLE in name:
        raise Conflict("unfilled_name", f"The name still contains {HOLE}: put the value in its place.")
    namesakes = Mission.objects.alias(folded=Lower("name")).filter(is_private=False, folded=Lower(Value(name)))
    if (namesakes.exclude(pk=mission.pk) if mission else namesakes).exists():
        raise Conflict("name_taken", f"A public mission is called {name} already: this one needs another name.")


def save(mission: Mission) -> None:
    """Store a locked mission that may have been renamed or made public. Only the constraint can settle a race."""
    try:
        with transaction.atomic():
            mission.save()
    except IntegrityError:
        require_usable(mission.name, mission)
        raise
