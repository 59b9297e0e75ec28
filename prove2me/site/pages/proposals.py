"""A captain's own steps: auditing and submitting a proposal, and releasing a private mission."""

from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from lean_worker.names import mentioned_modules
from missions import campaigning, captaincy
from missions.access import access_own_proposal, access_proposal, own_proposals, visible_missions
from missions.models import Mission, Proposal, ProposalItem
from missions.proposals import changes, foundations, items, launching, releases, reviews
from prove2me.errors import Invalid, NotFound
from prove2me.site.pages import private_work
from prove2me.site.pages.missions import paged_missions
from prove2me.site.pages.views import Action, PersonalPage
from prove2me.teams.access import controls
from theorems.curation import visibility
from theorems.models.modules import light_module
from theorems.publications.publication_job import WITHHELD

ITEMS_SHOWN = 50


class MyMissionsPage(PersonalPage):
    template = "my_missions"

    def get(self, request: HttpRequest) -> HttpResponse:
        proposals = self.paged(
            own_proposals(self.user)
            .exclude(status=Proposal.Status.REVIEWED)
            .select_related("mission")
            .order_by("-created_at")
        )
        missions = visible_missions(self.user).filter(captain=self.user).order_by("-created_at")
        return self.show(proposals=proposals, missions=paged_missions(self, missions, 20, "live"))


def _outcomes(everything: list[ProposalItem]) -> dict[str, Any]:
    """Tells the drafts with an error of their own from those that only were not published with them."""
    tried = {item: item.publication for item in everything if item.is_draft and item.publication}
    rejected = {
        item: each for item, each in tried.items() if each.status == each.Status.FAILED and each.error_code != WITHHELD
    }
    blocked, broken_modules = [], set[str]()
    for item, each in rejected.items():
        if each.error_code == "unknown_import" and broken_modules & mentioned_modules(item.preamble):
            blocked.append(item)
        broken_modules.add(item.module_name)
    return {
        "failed": [item for item in rejected if item not in blocked],
        "blocked": blocked,
        "doubted": [item for item in everything if item.findings],
        "interruption": next((each.error_message for each in tried.values() if each.status == each.Status.ERROR), ""),
    }


def _addresses(proposal: Proposal) -> dict[UUID, str]:
    """Where each item is shown, by its id."""
    page = reverse("proposal", args=[proposal.pk])
    return {
        pk: f"{page}?items={place // ITEMS_SHOWN + 1}#item-{pk}" if place >= ITEMS_SHOWN else f"{page}#item-{pk}"
        for place, pk in enumerate(proposal.item_order)
    }


class AuditPage(PersonalPage):
    template = "proposal/audit"

    def get(self, request: HttpRequest, proposal_id: UUID) -> HttpResponse:
        proposal = access_proposal(self.user, proposal_id)
        # Read once, so that the page and its digest are of the same text.
        prefetch_related_objects([proposal], "fields", "items__publication", "items__theorem__creator")
        everything = list(proposal.items.all())
        prefetch_related_objects(everything, light_module("theorem__module"), "theorem__audits__reviewer")
        for item, address in zip(everything, _addresses(proposal).values(), strict=True):
            item.address = address  # type: ignore[attr-defined]
        shown = self.page_of(everything, ITEMS_SHOWN, "items")
        mission = visible_missions(self.user).filter(proposal=proposal).first()
        flag = proposal.campaign_id
        rounds = list(proposal.reviews.select_related("reviewer"))
        is_sent_back = proposal.status == Proposal.Status.CHANGES_REQUESTED and bool(rounds)
        is_draft = proposal.status in Proposal.EDITABLE and not proposal.is_publishing and not mission
        return self.show(
            proposal=proposal,
            pitch=mission or proposal,
            is_sent_back=is_sent_back,
            changes=changes.since(rounds[0], reviews.texts_of(proposal, mission)) if is_sent_back else None,
            definitions=self.page_of(foundations.imported_by(proposal, everything), ITEMS_SHOWN, "definitions"),
            mission=mission,
            is_editable=is_draft and proposal.owner_id == self.user.pk,
            is_draft=is_draft,
            commands=mission and captaincy.commands(self.user, mission),
            items=shown,
            has_drafts=any(item.is_draft for item in everything),
            unconfirmed=[item for item in everything if not item.is_confirmed],
            unconfirmed_references=[
                item for item in shown if item.kind == ProposalItem.Kind.REFERENCE and not item.is_confirmed
            ],
            **_outcomes(everything),
            may_release=mission and mission.is_private and controls(self.user, mission),
            campaign=campaigning.campaigns.describe_flags([flag]).get(flag) if flag else None,
            reviews=rounds,
            awaited=proposal.pk if proposal.is_publishing else None,
        )


class ProposalAction(Action):
    stands_on = ("proposal", "proposal_id")

    def to_item(self, proposal: Proposal, item_id: UUID) -> HttpResponse:
        return redirect(_addresses(proposal).get(item_id, self.origin()))

    def mission_of(self, proposal_id: UUID) -> Mission:
        proposal = access_proposal(self.user, proposal_id)
        if mission := visible_missions(self.user).filter(proposal=proposal).first():
            return mission
        raise NotFound


class Confirm(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        proposal = access_own_proposal(self.user, proposal_id)
        items.confirm(proposal, self._digests_seen())
        following = next((item for item in proposal.items.select_related("theorem") if not item.is_confirmed), None)
        return self.to_item(proposal, following.pk) if following else redirect(self.origin())

    def _digests_seen(self) -> dict[UUID, str]:
        """Each `seen` is an item's id and the digest of what the page showed of it."""
        try:
            return {UUID(pk): digest for pk, digest in map(str.split, self.request.POST.getlist("seen"))}
        except ValueError as error:
            raise Invalid("invalid", "The form is damaged: reload the page and try again.") from error


class Unconfirm(ProposalAction):
    def act(self, proposal_id: UUID, item_id: UUID) -> HttpResponse:
        proposal = access_own_proposal(self.user, proposal_id)
        items.unconfirm(proposal, item_id)
        return self.to_item(proposal, item_id)


class Submit(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        launching.submit(access_own_proposal(self.user, proposal_id), self.seen)
        return redirect(self.origin())


class Check(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        launching.check(access_own_proposal(self.user, proposal_id))
        return redirect(self.origin())


class Stop(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        launching.stop(access_own_proposal(self.user, proposal_id))
        return self.done("Lean is stopped, and nothing was published.")


class ReleasePage(private_work.Step, ProposalAction):
    template = "proposal/release"

    def get(self, request: HttpRequest, proposal_id: UUID) -> HttpResponse:
        mission = self.mission_of(proposal_id)
        if not mission.is_private or mission.awaits_release:
            return redirect("proposal", proposal_id)
        visibility.require_control(self.user, mission)
        release = releases.preview(mission)
        return self.show(
            mission=mission,
            digest=release.digest,
            later=self.page_of(release.on_approval, private_work.ROWS_SHOWN, "later"),
            **private_work.paged_disclosure(self, release.at_once),
        )

    def act(self, proposal_id: UUID) -> HttpResponse:
        releases.request(self.user, self.mission_of(proposal_id), self.seen)
        return self.done("The release is requested, and the mission’s statements are public.", "proposal", proposal_id)


class Withdraw(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        releases.withdraw(self.user, self.mission_of(proposal_id))
        return self.done("The release is withdrawn. What was made public stays public.")
