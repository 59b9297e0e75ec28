"""A person decides on what a page showed, which an agent may change meanwhile. So the page's form carries a digest
of all that it shows, and the write refuses if the same things give another digest now."""

import hashlib
import json

from prove2me.errors import Conflict


def digest_of(*shown: object) -> str:
    """Of texts, numbers, ids and dates, and of lists of these."""
    return hashlib.sha256(json.dumps(shown, default=str).encode()).hexdigest()


def require_unchanged(seen: str | None, current: str, subject: str) -> None:
    """`seen` is None for an API client that sends no digest, and so decides on the current text."""
    if seen not in (None, current):
        raise Conflict("changed_since_read", f"{subject} has changed since you read it. Read it again, then decide.")
