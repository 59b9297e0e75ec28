"""Understands what people paste into a search box, beyond a few words."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import Resolver404, resolve, reverse

from discussions.models import Comment
from lean_worker import names
from missions.access import visible_milestones, visible_missions, visible_proposals
from projects.access import visible_projects
from prove2me.accounts.models import User
from prove2me.site import profiles
from prove2me.site.pages.views import PageView
from prove2me.teams.access import teams_and_invitations
from theorems.access import visible_submissions, visible_theorems
from theorems.api.search import MAX_QUERY, MAX_WORDS
from theorems.search import text_search
from theorems.search.text_search import Found, Scope

MAX_LENGTH = 1000
ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
DECLARED = re.compile(r"\btheorem\s+(\S+)\s*[:({\[]")


def text_of(page: PageView, limit: int = MAX_LENGTH) -> str:
    """The query, without the spaces and quotes that come along when one copies."""
    return " ".join(page.request.GET.get("q", "").split()).strip('`"“”<> ')[:limit]


def place_of(page: PageView) -> str | None:
    """The page that the query is the address of, or whose subject it holds the id of."""
    text = text_of(page)
    with suppress(ValueError, Resolver404):
        url = urlsplit(text)
        if url.netloc and url.netloc in (page.request.get_host(), urlsplit(settings.PUBLIC_URL).netloc):
            resolve(url.path, "prove2me.site.pages.urls")
            return url._replace(scheme="", netloc="").geturl()
    found = ID.search(text)
    return _page_of(page.reader, found[0]) if found else None


def _page_of(reader: User | None, pk: str) -> str | None:
    subjects = [
        ("theorem", visible_theorems(reader), "pk"),
        ("submission", visible_submissions(reader), "pk"),
        ("mission", visible_missions(reader), "pk"),
        ("mission", visible_milestones(reader), "mission"),
        ("project", visible_projects(reader), "pk"),
        ("profile", profiles.directory(), "pk"),
        *(
            [("proposal", visible_proposals(reader), "pk"), ("team", teams_and_invitations(reader), "pk")]
            if reader
            else []
        ),
    ]
    for page, rows, field in subjects:
        if key := rows.filter(pk=pk).values_list(field, flat=True).first():
            return reverse(page, args=[key])
    comment = Comment.objects.filter(pk=pk, mission__in=visible_missions(reader)).first()
    return comment.get_absolute_url() if comment else None


def search(scope: Scope, text: str, *, sort: str, limit: int, offset: int) -> tuple[Found, bool]:
    """The results of the first way to read the text that has any, and whether they have only some of its words."""

    def in_modules(modules: set[str]) -> Found:
        """Deprecated ones too: whoever has the exact name wants to learn that."""
        rows = visible_theorems(scope.reader).filter(environment__in=scope.environments, module_name__in=modules)
        ids = list(rows.order_by("name", "pk").values_list("pk", flat=True))
        return Found(text, len(ids), ids[offset : offset + limit])

    found = in_modules(names.mentioned_modules(text) | set(map(names.theorem_module, DECLARED.findall(text))))
    if not found.total and len(text) <= MAX_QUERY and len(text.split()) <= MAX_WORDS:
        found = text_search.search(scope, text, sort=sort, limit=limit, offset=offset)
    if text and not found.total:
        found = in_modules({names.theorem_module(text), names.definition_module(text)})
    if found.total or " " not in text:
        return found, False
    return text_search.with_most_words(scope, text, limit=limit, offset=offset), True
