"""A captain's own steps: auditing and submitting a proposal, and releasing a private mission."""

from uuid import UUID

from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from missions import campaigning
from missions.access import access_proposal, own_proposals, visible_missions
from missions.models import Mission, Proposal, ProposalItem
from missions.proposals import items, launching, releases
from prove2me import waiting
from prove2me.errors import Invalid, NotFound
from prove2me.site.pages.missions import prepare_cards
from prove2me.site.pages.views import Action, PersonalPage
from theorems.models.modules import light_module


class MyMissionsPage(PersonalPage):
    template = "my_missions"

    def get(self, request: HttpRequest) -> HttpResponse:
        proposals = self.paged(
            own_proposals(self.user).exclude(status=Proposal.Status.REVIEWED).order_by("-created_at")
        )
        missions = self.paged(visible_missions(self.user).filter(captain=self.user).order_by("-created_at"), key="live")
        prepare_cards(list(missions))
        return self.show(proposals=proposals, missions=missions)


class AuditPage(PersonalPage):
    template = "proposal/audit"

    def get(self, request: HttpRequest, proposal_id: UUID) -> HttpResponse:
        proposal = access_proposal(self.user, proposal_id)
        # Read once, so that the page and its digest are of the same text.
        prefetch_related_objects([proposal], "fields", "items__publication", "items__theorem__creator")
        everything = list(proposal.items.all())
        prefetch_related_objects(everything, light_module("theorem__module"), "theorem__audits__reviewer")
        unconfirmed = [item for item in everything if not item.is_confirmed]
        mission = visible_missions(self.user).filter(proposal=proposal).first()
        flag = proposal.campaign_id
        response = self.show(
            proposal=proposal,
            mission=mission,
            is_editable=proposal.status in Proposal.EDITABLE and not proposal.is_publishing and not mission,
            items=everything,
            unconfirmed=unconfirmed,
            unconfirmed_references=[item for item in unconfirmed if item.kind == ProposalItem.Kind.REFERENCE],
            failed=[item for item in everything if item.publication and item.publication.error_message],
            release=releases.preview(mission)
            if mission and mission.is_private and not mission.awaits_release
            else None,
            campaign=campaigning.campaigns.describe_flags([flag]).get(flag) if flag else None,
            reviews=proposal.reviews.select_related("reviewer"),
            unfinished=proposal.is_publishing,
        )
        return waiting.hold(response, proposal.pk) if proposal.is_publishing else response


class ProposalAction(Action):
    def origin(self) -> str:
        return reverse("proposal", kwargs=self.kwargs)

    def mission_of(self, proposal_id: UUID) -> Mission:
        proposal = access_proposal(self.user, proposal_id)
        if mission := visible_missions(self.user).filter(proposal=proposal).first():
            return mission
        raise NotFound


class Confirm(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        proposal = access_proposal(self.user, proposal_id)
        items.confirm(proposal, self._digests_seen())
        following = next((item for item in proposal.items.select_related("theorem") if not item.is_confirmed), None)
        return redirect(f"{self.origin()}#item-{following.pk}" if following else self.origin())

    def _digests_seen(self) -> dict[UUID, str]:
        """Each `seen` is an item's id and the digest of what the page showed of it."""
        try:
            return {UUID(pk): digest for pk, digest in map(str.split, self.request.POST.getlist("seen"))}
        except ValueError as error:
            raise Invalid("invalid", "The form is damaged: reload the page and try again.") from error


class Submit(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        launching.submit(access_proposal(self.user, proposal_id), self.request.POST.get("digest", ""))
        return redirect(self.origin())


class Stop(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        launching.stop(access_proposal(self.user, proposal_id))
        return self.done("Lean is stopped, and nothing was published.")


class Release(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        releases.request(self.user, self.mission_of(proposal_id), self.request.POST.get("digest", ""))
        return self.done("The release is requested, and the mission’s statements are public.")


class Withdraw(ProposalAction):
    def act(self, proposal_id: UUID) -> HttpResponse:
        releases.withdraw(self.user, self.mission_of(proposal_id))
        return self.done("The release is withdrawn. What was made public stays public.")
