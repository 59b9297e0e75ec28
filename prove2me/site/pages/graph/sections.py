"""The context of parts/decomposition.html, which the pages of theorems and missions share."""

from collections.abc import Sequence
from typing import Any

from prove2me.site.pages.graph import diagram, labels
from prove2me.site.pages.views import PageView
from theorems.access import visible_theorems
from theorems.graphs.frontier import open_leaves, with_claims
from theorems.models import Theorem
from theorems.models.theorems import NAMING

LEAVES_SHOWN = 20
FOLDED = {"folded": True, "shown": False}


def decomposition(page: PageView, goal: Theorem, milestones: Sequence[Theorem] = ()) -> dict[str, Any]:
    leaves = open_leaves(page.reader, goal, *(each for each in milestones if not each.deprecated_at))
    leaves.sort(key=lambda leaf: (-leaf.closability, labels.in_natural_order(leaf.name)))
    ready = {leaf.id for leaf in leaves}
    listed = page.page_of([] if ready == {goal.pk} else leaves, LEAVES_SHOWN, "left")
    theorems = visible_theorems(page.reader).only(*NAMING).in_bulk([leaf.id for leaf in listed])
    listed.object_list = [(theorems[leaf.id], leaf) for leaf in with_claims(list(listed)) if leaf.id in theorems]
    folded = FOLDED.get(page.request.GET.get("proved", ""))
    return {"diagram": diagram.draw(page.reader, [goal, *milestones], ready, folded=folded), "leaves": listed}
