"""A published definition is a whole file. A result shows the part of it that was asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from lean_worker.declarations import Declared
from lean_worker.diagnostics import storable
from theorems.declarations.queries import MAX_TYPE, Hit, Query, size_of, words_of
from theorems.models import Theorem


def narrowed(hits: Sequence[Hit], query: Query) -> list[Hit]:
    ids = [hit.theorem_id for hit in hits if hit.theorem_id and hit.status == Theorem.Status.DEFINITION]
    stored: dict[UUID | None, Any] = dict(Theorem.objects.filter(pk__in=ids).values_list("pk", "module__declared"))
    return [_narrowed(hit, [Declared(**each) for each in stored.get(hit.theorem_id, [])], query) for hit in hits]


def _narrowed(hit: Hit, declared: Sequence[Declared], query: Query) -> Hit:
    if fitting := [each for each in declared if _fits(each, query)]:
        best = min(fitting, key=lambda each: (each.name != query.q.strip(), size_of(each.name, each.type)))
        return replace(hit, name=best.name, type=storable(best.type, MAX_TYPE))
    listed = "\n".join(f"{each.name} : {each.type}" for each in declared)
    return replace(hit, type=storable(listed, MAX_TYPE)) if listed else hit


def _fits(declared: Declared, query: Query) -> bool:
    has_words = set(query.words) <= set(words_of(declared.name))
    return has_words and set(query.uses) <= set(declared.uses) and query.concludes in ("", declared.concludes)
