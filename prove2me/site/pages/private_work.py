"""Steps on private work that cannot be undone. Each page lists all that it reaches, and sends a digest of that."""

from typing import ClassVar
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from prove2me.accounts.models import User
from prove2me.api.inputs import validate
from prove2me.digests import digest_of
from prove2me.site.pages.views import Action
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


class Step(Action):
    route: ClassVar[str]

    def origin(self) -> str:
        return reverse(self.route, args=[self.kwargs["theorem_id"]])

    @property
    def seen(self) -> str:
        return self.request.POST.get("digest", "")


class SharePage(Step):
    template, route = "private_work/share", "share_theorem"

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
        messages.success(self.request, f"It now belongs to the team {team}.")
        return redirect("theorem", theorem_id)


class MakePublicPage(Step):
    template, route = "private_work/make_public", "make_theorem_public"

    def get(self, request: HttpRequest, theorem_id: UUID) -> HttpResponse:
        theorem = access_theorem(self.user, theorem_id)
        if not theorem.is_private:
            return redirect("theorem", theorem_id)
        visibility.require_control(self.user, theorem)
        disclosure = visibility.disclosure_of([theorem])
        return self.show(
            theorem=theorem,
            digest=disclosure.digest,
            theorems=self.page_of(disclosure.theorems, ROWS_SHOWN, "theorems"),
            attachments=self.page_of(disclosure.attachments, ROWS_SHOWN, "attachments"),
        )

    def act(self, theorem_id: UUID) -> HttpResponse:
        visibility.make_own_public(self.user, access_theorem(self.user, theorem_id), self.seen)
        messages.success(self.request, "It is public.")
        return redirect("theorem", theorem_id)


class DeletePage(Step):
    template, route = "private_work/delete", "delete_theorem"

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
        messages.success(self.request, f"{theorem.name} is deleted, and its name is free.")
        return redirect("team", theorem.team_id) if theorem.team_id else redirect("search")
