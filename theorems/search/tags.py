"""Tags in their one spelling, and how much each is used."""

import re
from collections.abc import Iterable

from django.db.models import Sum

from prove2me.accounts.models import User
from theorems.access import visible_entries
from theorems.models import Term

MAX_TAGS = 50
MAX_TAG = 100


def normalise(tags: Iterable[str]) -> list[str]:
    """Sorted, and without repeats or empty ones."""
    spelled = (re.sub(r"[^\w-]", "", "-".join(tag.lower().split())) for tag in tags)
    return sorted({tag for tag in spelled if tag})


def most_used(reader: User | None, prefix: str, limit: int) -> list[tuple[str, int]]:
    """Names and counts, over the theorems and definitions of all environments that a search would show the reader."""
    terms = visible_entries(reader, Term).filter(is_tag=True, text__startswith="".join(normalise([prefix])))
    return list(terms.values_list("text").annotate(count=Sum("uses")).order_by("-count", "text")[:limit])
