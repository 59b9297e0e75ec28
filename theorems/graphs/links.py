"""Reads the edges round a few theorems, as far as one reader may see them.

OFFSET 0 keeps each lookup by index from becoming a join, which could read all of a hub's importers to find one.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from prove2me.accounts.models import User
from prove2me.database import sql
from theorems.access import VISIBLE_SUBMISSION, VISIBLE_THEOREM

SEES_SKETCH = f"status IN ('ACCEPTED', 'SKETCH_ACCEPTED') AND {VISIBLE_SUBMISSION}"
MODULE_OF_NODE = "(SELECT module_id FROM theorems_theorem WHERE id = node.id)"

# A proof that imports nothing has one row, with no child.
CHILDREN = f"""
SELECT NULL::uuid AS sketch, NULL::timestamptz AS since, false AS sketch_is_deprecated, edge.ordinal,
       child.id AS child, child.status = 'Definition' AS is_definition, child.deprecated_at IS NOT NULL AS is_deprecated
FROM theorems_moduleimport edge,
     LATERAL (SELECT * FROM theorems_theorem WHERE module_id = edge.imported_id AND {VISIBLE_THEOREM} OFFSET 0) child
WHERE edge.module_id = {MODULE_OF_NODE}
UNION ALL
SELECT sketch.id, sketch.created_at, sketch.deprecated_at IS NOT NULL, child.ordinal,
       child.id, child.status = 'Definition', child.deprecated_at IS NOT NULL
FROM (SELECT * FROM theorems_submission WHERE theorem_id = node.id AND {SEES_SKETCH} OFFSET 0) sketch
LEFT JOIN LATERAL (
    SELECT edge.ordinal, imported.* FROM theorems_submissionimport edge,
    LATERAL (SELECT * FROM theorems_theorem WHERE id = edge.imported_id AND {VISIBLE_THEOREM} OFFSET 0) imported
    WHERE edge.submission_id = sketch.id OFFSET 0
) child ON true
OFFSET 0
"""

# One row a level, so that the walk can stop as soon as it has met more theorems than can be drawn.
WALK = f"""
WITH RECURSIVE walk(with_definitions, level, fresh, seen) AS (
    SELECT mode, 0, %(start)s::uuid[], %(start)s::uuid[] FROM (VALUES (true), (false)) modes(mode)
    UNION ALL
    SELECT with_definitions, level + 1, next.ids, seen || next.ids FROM walk, LATERAL (
        SELECT array_agg(DISTINCT child) AS ids FROM unnest(fresh) node(id), LATERAL ({CHILDREN}) link
        WHERE NOT sketch_is_deprecated AND NOT is_deprecated AND (with_definitions OR NOT is_definition)
          AND child <> ALL(seen)
    ) next
    WHERE level < %(depth)s AND cardinality(seen) + cardinality(next.ids) <= %(at_most)s
)
SELECT node.id, sketch, sketch_is_deprecated, child, is_definition, is_deprecated
FROM unnest(ARRAY(SELECT DISTINCT unnest(fresh) FROM walk)) node(id), LATERAL ({CHILDREN}) link
ORDER BY since, sketch, ordinal
"""

IMPORTERS = f"""
SELECT parent.id FROM theorems_moduleimport edge, LATERAL (
    SELECT id FROM theorems_theorem
    WHERE module_id = edge.module_id AND deprecated_at IS NULL AND {VISIBLE_THEOREM} OFFSET 0
) parent
WHERE edge.imported_id = {MODULE_OF_NODE} ORDER BY edge.module_id
"""

IMPORTING_SKETCHES = f"""
SELECT sketch.id, sketch.theorem_id FROM theorems_submissionimport edge, LATERAL (
    SELECT * FROM theorems_submission WHERE id = edge.submission_id AND deprecated_at IS NULL AND {SEES_SKETCH} OFFSET 0
) sketch, LATERAL (
    SELECT FROM theorems_theorem WHERE id = sketch.theorem_id AND deprecated_at IS NULL OFFSET 0
) parent
WHERE edge.imported_id = node.id ORDER BY edge.submission_id
"""

WITH_MORE_PARENTS = f"""
SELECT node.id FROM unnest(%(ids)s::uuid[], %(drawn)s::integer[]) node(id, drawn)
WHERE drawn < (SELECT count(*) FROM ({IMPORTERS} LIMIT drawn + 1) found)
            + (SELECT count(*) FROM ({IMPORTING_SKETCHES} LIMIT drawn + 1) found)
"""

PAGE = "SELECT page.* FROM (SELECT %(id)s::uuid) node(id), LATERAL ({} LIMIT %(limit)s OFFSET %(offset)s) page"


@dataclass(frozen=True)
class Child:
    id: UUID
    is_definition: bool


@dataclass
class Below:
    """What one theorem stands on, in order, without what is deprecated."""

    imports: list[Child] = field(default_factory=list)
    sketches: dict[UUID, list[Child]] = field(default_factory=dict)
    hides_theorems: bool = False
    hides_sketches: bool = False


def below(reader: User | None, start: Collection[UUID], *, depth: int = 0, at_most: int = 0) -> dict[UUID, Below]:
    """For `start` and up to `depth` levels under it. Those that stand on nothing are left out.

    It goes as deep as `at_most` theorems reach, whether definitions are followed or not.
    """
    found: dict[UUID, Below] = {}
    rows = rows_for(WALK, reader, start=list(start), depth=depth, at_most=at_most)
    for theorem_id, sketch_id, sketch_is_deprecated, child_id, is_definition, is_deprecated in rows:
        links = found.setdefault(theorem_id, Below())
        if sketch_is_deprecated:
            links.hides_sketches = True
            continue
        children = links.sketches.setdefault(sketch_id, []) if sketch_id else links.imports
        if is_deprecated:
            links.hides_theorems = True
        elif child_id:
            children.append(Child(child_id, is_definition))
    return found


def importers(reader: User | None, theorem_id: UUID, limit: int, offset: int) -> list[UUID]:
    """The theorems and definitions whose own text imports it."""
    return [pk for (pk,) in rows_for(PAGE.format(IMPORTERS), reader, id=theorem_id, limit=limit, offset=offset)]


def importing_sketches(reader: User | None, theorem_id: UUID, limit: int, offset: int) -> list[tuple[UUID, UUID]]:
    """Each checked proof that imports it, with that proof's theorem."""
    return rows_for(PAGE.format(IMPORTING_SKETCHES), reader, id=theorem_id, limit=limit, offset=offset)


def with_more_parents(reader: User | None, drawn: Mapping[UUID, int]) -> set[UUID]:
    """Those theorems that have more parents than the number given for them."""
    return {pk for (pk,) in rows_for(WITH_MORE_PARENTS, reader, ids=list(drawn), drawn=list(drawn.values()))}


def rows_for(query: str, reader: User | None, **parameters: Any) -> list[Any]:
    """Run a query in which `%(reader)s` is the reader's id."""
    return sql.run(query, {"reader": reader.pk if reader else None, **parameters})
