"""What moderators see of proposals and releases, and their decision on one."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone

from missions import campaigning, membership, milestones, naming
from missions.locks import lock_proposal
from missions.models import Mission, Proposal, Review
from missions.models.proposals import Pitch
from missions.proposals import changes, foundations, items, launching, notices, releases
from missions.proposals.changes import Statement, Step
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.digests import digest_of, require_unchanged
from prove2me.errors import Conflict, Forbidden, Invalid, NotFound
from prove2me.lookups import get_by_id
from prove2me.teams.access import may_change
from theorems.curation.audits import audit
from theorems.curation.visibility import Attachment
from theorems.locks import lock_environment
from theorems.models import Theorem
from theorems.models.modules import light_module

MAX_REPORT = 50_000


@dataclass(frozen=True)
class Dossier:
    """All that was submitted for one round. Its theorems are public, and come with `module` and `audits`."""

    proposal: Proposal
    pitch: Pitch
    """The proposal itself, or for a release the live mission."""
    goal: Theorem
    theorems: Sequence[Theorem]
    milestones: Sequence[Step]
    campaign: campaigning.Flag | None
    earlier_rounds: Sequence[Review]
    contributions: Sequence[Attachment]
    """A release's resources and comments."""
    texts: changes.Texts

    @property
    def changed(self) -> list[changes.Change] | None:
        return changes.since(next(iter(self.earlier_rounds), None), self.texts)

    @property
    def is_release(self) -> bool:
        return isinstance(self.pitch, Mission)

    @property
    def digest(self) -> str:
        theorems = [theorem.digest for theorem in self.theorems]
        steps = [[step.title, step.description, step.theorem.pk if step.theorem else None] for step in self.milestones]
        campaign = astuple(self.campaign) if self.campaign else None
        around = [self.proposal.owner.is_active, campaign, [astuple(each) for each in self.contributions]]
        return digest_of(self.proposal.round, self.pitch.pitch_digest, self.goal.pk, theorems, steps, around)


def queue(moderator: User) -> QuerySet[Proposal]:
    """Oldest first. Moderators see no other proposals: one that was sent back is its owner's secret again."""
    require_moderator(moderator)
    waiting = Proposal.objects.filter(status=Proposal.Status.IN_REVIEW)
    return waiting.select_related("owner", "mission").order_by("submitted_at", "pk")


def decided(moderator: User) -> QuerySet[Review]:
    require_moderator(moderator)
    return Review.objects.select_related("reviewer").defer("texts_read").order_by("-pk")


@transaction.atomic
def access_dossier(moderator: User, proposal_id: UUID | str) -> Dossier:
    proposal = get_by_id(queue(moderator), proposal_id)
    # Or a send-back and an edit between two of the queries could show what was never submitted.
    lock_proposal(proposal)
    if proposal.status != Proposal.Status.IN_REVIEW:
        raise NotFound
    return _dossier(proposal)


def _dossier(proposal: Proposal) -> Dossier:
    mission = Mission.objects.filter(proposal=proposal).first()
    pitch, goal = (mission, mission.goal) if mission else (proposal, proposal.goal and proposal.goal.theorem)
    assert goal
    statements, steps = _statements_and_steps(proposal, mission)
    # A release passes over a deprecated definition, which its captain may have restored since.
    public = [each for each in statements if isinstance(each, Theorem) and not each.is_private]
    flag = proposal.campaign_id
    campaign = campaigning.campaigns.describe_flags([flag]).get(flag) if flag else None
    theorems = [goal if each == goal else each for each in foundations.with_definitions(public)]
    prefetch_related_objects(theorems, light_module(), "audits__reviewer", "creator")
    prefetch_related_objects([pitch], "fields")
    earlier = list(proposal.reviews.select_related("reviewer"))
    contributions = releases.contributions(mission) if mission else []
    texts = changes.texts_of(pitch, goal.name, public, steps)
    return Dossier(proposal, pitch, goal, theorems, steps, campaign, earlier, contributions, texts)


def texts_of(proposal: Proposal, mission: Mission | None) -> changes.Texts:
    """What a round would be about now, with or without drafts."""
    goal_name = mission.goal.name if mission else str(proposal.goal or "")
    return changes.texts_of(mission or proposal, goal_name, *_statements_and_steps(proposal, mission))


def _statements_and_steps(proposal: Proposal, mission: Mission | None) -> tuple[Sequence[Statement], list[Step]]:
    if mission:
        live = milestones.milestones_of(mission)
        return releases.contents(mission), [Step(each.title, each.description, each.theorem) for each in live]
    planned = items.milestones(proposal).select_related("theorem")
    steps = [Step(each.milestone_title, each.milestone_description, each.theorem) for each in planned]
    return [item.text for item in proposal.items.select_related("theorem")], steps


def prepare_attestation(moderator: User, dossier: Dossier, campaign_value: str) -> None:
    """Call it before approving with a value, outside any transaction."""
    if dossier.proposal.campaign_id and campaign_value:
        campaigning.campaigns.compare(moderator, dossier.proposal.campaign_id, dossier.goal, campaign_value)


@transaction.atomic
def decide(
    moderator: User,
    proposal_id: UUID | str,
    digest_seen: str,
    decision: str,
    report: str = "",
    *,
    audits: Mapping[UUID, tuple[str, str]] | None = None,
    campaign_value: str = "",
    drop_campaign: bool = False,
) -> Review:
    """Approve or send back the dossier that the moderator read. `audits` holds a decision and a comment by theorem.

    Approving a proposal that is flagged for a campaign takes either its `campaign_value` or `drop_campaign`.
    """
    require_moderator(moderator)
    proposal = get_by_id(Proposal.objects.filter(round__gt=0), proposal_id)
    lock_proposal(proposal)
    _require_decidable(moderator, proposal)
    _require_report(decision, report)
    lock_environment(proposal.environment_id)
    dossier = _dossier(proposal)
    require_unchanged(digest_seen, dossier.digest, dossier.pitch.name)
    _record_audits(moderator, dossier, audits or {})
    if dossier.campaign is None:  # it may have been deleted just as the proposal was flagged for it
        proposal.campaign_id = None
    if decision == Review.Decision.APPROVE:
        _approve(moderator, proposal, campaign_value, drop_campaign=drop_campaign)
    else:
        proposal.status = Proposal.Status.CHANGES_REQUESTED
        Mission.objects.filter(proposal=proposal).update(release_requested_at=None)
    proposal.save(update_fields=["status", "is_private", "campaign_id"])
    review = proposal.reviews.create(
        round=proposal.round,
        name=dossier.pitch.name,
        reviewer=moderator,
        decision=decision,
        report=report,
        texts_read={} if decision == Review.Decision.APPROVE else dossier.texts,
    )
    transaction.on_commit(lambda: notices.send_decision(review), robust=True)
    return review


def _require_decidable(moderator: User, proposal: Proposal) -> None:
    if proposal.status != Proposal.Status.IN_REVIEW:
        raise Conflict("not_in_review", "This round has been decided or withdrawn in the meantime: nothing was saved.")
    mission = Mission.objects.filter(proposal=proposal).first()
    is_own = proposal.owner_id == moderator.pk or (mission and may_change(moderator, mission))
    if is_own and not moderator.is_admin:
        raise Forbidden(
            "own_proposal", "You cannot review your own proposal or release: leave it to another moderator."
        )


def _require_report(decision: str, report: str) -> None:
    if decision not in Review.Decision.values:
        raise Invalid("invalid", f"The decision must be one of: {', '.join(Review.Decision.values)}.")
    if decision == Review.Decision.REQUEST_CHANGES and not report.strip():
        raise Invalid("report_missing", "Sending back needs a report: tell the captain what must change.")
    if len(report) > MAX_REPORT:
        raise Invalid("report_too_long", f"A report may have at most {MAX_REPORT} characters: shorten it.")


def _record_audits(moderator: User, dossier: Dossier, audits: Mapping[UUID, tuple[str, str]]) -> None:
    submitted = {theorem.pk: theorem for theorem in dossier.theorems}
    if not audits.keys() <= submitted.keys():
        raise Invalid("unknown_item", "An audit is of a theorem that is not in this round: open the review again.")
    for theorem_id, (decision, comment) in audits.items():
        audit(moderator, submitted[theorem_id], decision, comment)


def _approve(moderator: User, proposal: Proposal, campaign_value: str, *, drop_campaign: bool) -> None:
    if proposal.campaign_id and bool(campaign_value) == drop_campaign:
        raise Invalid("campaign_undecided", "This is flagged for a campaign: either record its value or drop the flag.")
    if campaign_value and not proposal.campaign_id:
        raise Invalid("no_campaign", "This is not for a campaign: leave the value empty.")
    mission = Mission.objects.filter(proposal=proposal).first() or launching.launch(proposal)
    mission.is_private, mission.approved_at, mission.release_requested_at = False, timezone.now(), None
    mission.team = None
    naming.save(mission)
    membership.went_public(mission)
    proposal.status, proposal.is_private = Proposal.Status.REVIEWED, False
    if drop_campaign:
        proposal.campaign_id = None
    if proposal.campaign_id:
        campaigning.campaigns.attest(moderator, proposal.campaign_id, mission, campaign_value)
