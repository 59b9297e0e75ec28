"""Tags in their one spelling."""

import re
from collections.abc import Iterable


def normalise(tags: Iterable[str]) -> list[str]:
    """Sorted, and without repeats or empty ones."""
    spelled = (re.sub(r"[^\w-]", "", "-".join(tag.lower().split())) for tag in tags)
    return sorted({tag for tag in spelled if tag})
