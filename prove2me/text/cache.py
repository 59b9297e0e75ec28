"""Rendered text, kept in the web process under a digest of its source, so that it can never be out of date."""

import hashlib
import sys
import threading
from collections.abc import Callable
from typing import TypeVar, cast

from cachetools import LRUCache, cached

Html = TypeVar("Html", bound=str)

MAX_BYTES = 64 * 2**20
BYTES_PER_KEY = 400

_rendered: LRUCache[object, str] = LRUCache(MAX_BYTES, lambda html: sys.getsizeof(html) + BYTES_PER_KEY)
_being_rendered = threading.Condition()


def once(render: Callable[[str], Html]) -> Callable[[str], Html]:
    """Views that need one text at the same time wait for the first of them to render it."""

    def key(text: str) -> object:
        return render, hashlib.sha256(text.encode()).digest()

    return cast(Callable[[str], Html], cached(_rendered, key, condition=_being_rendered)(render))
