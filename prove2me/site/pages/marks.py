"""Fills in what a rendered page could not know: the status behind each `p2m:` link, and who shares a name.

Users' text is rendered once for all readers, and a template may not ask once per row. So both leave an empty mark,
and the marks of a whole page are filled here in a few queries.
"""

import re
from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef

from prove2me.accounts.models import User
from prove2me.site.pages.filters import status
from theorems.access import visible_submissions, visible_theorems
from theorems.graphs.dead_sketches import mark_dead
from theorems.models.theorems import NAMING

MARK = re.compile(
    r'<span class="mark (theorems|submissions|users) ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"></span>'
)
ID_DIGITS_SHOWN = 6


def fill(reader: User | None, html: str) -> str:
    """The mark of something that the reader may not see is dropped, like that of something that does not exist."""
    ids = defaultdict(set)
    for kind, pk in MARK.findall(html):
        ids[kind].add(pk)
    theorems = visible_theorems(reader).filter(pk__in=ids["theorems"]).only(*NAMING)
    submissions = visible_submissions(reader).filter(pk__in=ids["submissions"]).only("status", "deprecated_at")
    mark_dead(submissions)
    shown = {("theorems", str(each.pk)): f" {status(each)}" for each in theorems}
    shown |= {("submissions", str(each.pk)): f" {status(each)}" for each in submissions}
    shown |= {("users", pk): f"<small>#{pk[:ID_DIGITS_SHOWN]}</small>" for pk in _sharing_a_name(ids["users"])}
    return MARK.sub(lambda found: shown.get((found[1], found[2]), ""), html)


def _sharing_a_name(user_ids: Collection[str]) -> list[str]:
    namesakes = User.objects.filter(username=OuterRef("username")).exclude(pk=OuterRef("pk"))
    return [str(pk) for pk in User.objects.filter(Exists(namesakes), pk__in=user_ids).values_list("pk", flat=True)]
