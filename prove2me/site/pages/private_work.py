"""Steps on private work that cannot be undone. Each page lists all that it reaches, and sends a digest of that."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from prove2me.accounts.models import User
from prove2me.api.inputs import validate
from prove2me.digests import digest_of
from prove2me.site.pages.views import Action, PageView
from prove2me.teams.access import access_team, controls, may_change, teams_of
from theorems.access import access_theorem, visible_theorems
from theorems.api.sharing import ShareBody
from theorems.curation import removal, sharing, visibility
from theorems.models import Theorem
from theorems.models.theorems import NAMING

ROWS_SHOWN = 50


def offers(reader: User | None, theorem: Theorem) -> dict[str, bool]:
    """Which of these pages the theorem's own page links to."""
    if not (reader and theorem.is_private):
        return {}
    return {
        "share": theorem.private_to == reader.pk and teams_of(reader).exists(),
        "make_public": controls(reader, theorem),
        "delete": may_change(reader, theorem),
    }


def paged_disclosure(page: PageView, disclosure: visibility.Disclosure) -> dict[str, Any]:
    """The context of parts/disclosure.html."""
    return {
        "theorems": page.page_of(disclosure.theorems, ROWS_SHOWN, "theorems"),
        "attachments": page.page_of(disclosure.attachments, ROWS_SHOWN, "attachments"),
    }


class Step(Action):
    """A button with a page of its own."""

    def origin(self) -> str:
        return self.request.path


class SharePage(Step):
    template = "private_work/share"

    def get(self, request: HttpRequest, theorem_id: UUID) -> HttpResponse:
        theorem = access_theorem(self.user, theorem_id)
        handover = sharing.handover_of(self.user, theorem, cascade=True)
        theorems = visible_theorems(self.user).filter(pk__in=handover.theorem_ids).only(*NAMING).order_by("name")
        return self.show(
            theorem=theorem,
            digest=handover.digest,
            teams=teams_of(self.user).order_by("name"),
            holders=handover.holders,
            theorems=self.paged(theorems, ROWS_SHOWN, "theorems"),
        )

    def act(self, theorem_id: UUID) -> HttpResponse:
        theorem = access_theorem(self.user, theorem_id)
        team = access_team(self.user, validate(ShareBody, self.request.POST.dict())["team_id"])
        sharing.share(self.user, theorem, team, cascade=True, digest=self.seen)
        return self.done(f"It now belongs to the team {team}.", "theorem", theorem_id)


class MakePublicPage(Step):
    template = "private_work/make_public"

    def get(self, request: HttpRequest, theorem_id: UUID) -> HttpResponse:
        theorem = access_theorem(self.user, theorem_id)
        if not theorem.is_private:
            return redirect("theorem", theorem_id)
        visibility.require_control(self.user, theorem)
        disclosure = visibility.disclosure_of([theorem])
        return self.show(theorem=theorem, digest=disclosure.digest, **paged_disclosure(self, disclosure))

    def act(self, theorem_id: UUID) -> HttpResponse:
        visibility.make_own_public(self.user, access_theorem(self.user, theorem_id), self.seen)
        return self.done("It is public.", "theorem", theorem_id)


class DeletePage(Step):
    template = "private_work/delete"

    def get(self, request: HttpRequest, theorem_id: UUID) -> HttpResponse:
        theorem = access_theorem(self.user, theorem_id)
        removal.require_deletable(self.user, theorem)
        dependents = removal.dependents_of(self.user, theorem)
        return self.show(
            theorem=theorem,
            digest=digest_of(dependents),
            dependents=self.page_of(dependents, ROWS_SHOWN, "dependents"),
        )

    def act(self, theorem_id: UUID) -> HttpResponse:
        theorem = access_theorem(self.user, theorem_id)
        removal.delete(self.user, theorem, cascade=True, digest=self.seen)
        news = f"{theorem.name} is deleted, and its name is free."
        return self.done(news, "team", theorem.team_id) if theorem.team_id else self.done(news, "search")
