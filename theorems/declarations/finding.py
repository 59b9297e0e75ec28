"""One search over the library and published work."""

from dataclasses import dataclass

from prove2me.accounts.models import User
from theorems.declarations import definitions, index_file, libraries, signatures
from theorems.declarations.queries import Hit, Query
from theorems.models import Environment


@dataclass(frozen=True)
class Found:
    declarations: list[Hit]
    has_more: bool
    is_complete: bool
    """False while the library is still being indexed."""


def search(reader: User | None, environment: Environment, query: Query, source: str, limit: int, offset: int) -> Found:
    """`source` is `library`, `platform` or `all`."""
    end = offset + limit
    files = [] if source == "platform" else libraries.files(environment)
    hits = [hit for file in files if file for hit in index_file.search(file, query, end + 1)]
    if source != "library":
        hits += signatures.search(reader, environment.pk, query, end + 1)
    best: dict[tuple[str, str], Hit] = {}
    for hit in sorted(hits):
        best.setdefault((hit.name, hit.module), hit)
    return Found(definitions.narrowed(list(best.values())[offset:end], query), len(best) > end, all(files))
