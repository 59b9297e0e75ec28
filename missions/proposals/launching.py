"""From a confirmed proposal, through the job that publishes its drafts, to review or to a live mission."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import prefetch_related_objects
from django.utils import timezone

from lean_worker import workbench
from lean_worker.judge import Judge, Published
from lean_worker.sources import Imports
from missions import membership, naming
from missions.campaigning import HOLE
from missions.models import Milestone, Mission, Proposal, ProposalItem
from missions.proposals import items
from missions.proposals.drafting import lock_editable
from prove2me import waiting
from prove2me.digests import require_unchanged
from prove2me.errors import Conflict
from theorems.locks import lock_environment, lock_proposals
from theorems.models import Job, Theorem
from theorems.publications import publication_job, publishing
from theorems.queue import jobs


@transaction.atomic
def submit(proposal: Proposal, digest_seen: str | None = None) -> None:
    lock_editable(proposal)
    prefetch_related_objects([proposal], "items__theorem__audits")
    require_unchanged(digest_seen, proposal.digest, "The proposal")
    everything = list(proposal.items.all())
    _require_ready(proposal, everything)
    _refuse(
        "unconfirmed",
        "A person has yet to read and confirm these items",
        (item for item in everything if not item.is_confirmed),
    )
    if drafts := [item for item in everything if item.is_draft]:
        _queue(KIND, proposal, drafts)
    else:
        _hand_in(proposal)


@transaction.atomic
def check(proposal: Proposal) -> None:
    """Find whatever would stop `submit`, apart from confirmations, and publish nothing."""
    lock_editable(proposal)
    everything = list(proposal.items.select_related("theorem"))
    _require_ready(proposal, everything)
    if drafts := [item for item in everything if item.is_draft]:
        _queue(CHECK, proposal, drafts)


def stop(proposal: Proposal) -> None:
    """Cancel its check or its submission. No draft is published, and it can be edited again."""
    if proposal.job is None:
        raise jobs.AlreadyFinished
    jobs.cancel(proposal.job)
    proposal.refresh_from_db()


def _queue(kind: jobs.Kind, proposal: Proposal, drafts: Sequence[ProposalItem]) -> None:
    to = publishing.Destination(proposal.environment, proposal.is_private, proposal.team_id)
    publications = publishing.publish_together(kind, proposal.owner, list(map(items.for_publishing, drafts)), to)
    for item, publication in zip(drafts, publications, strict=True):
        item.publication = publication
    ProposalItem.objects.bulk_update(drafts, ["publication"])
    proposal.job = publications[0].job
    proposal.save(update_fields=["job"])


def _require_ready(proposal: Proposal, everything: Sequence[ProposalItem]) -> None:
    if proposal.goal is None or proposal.goal.is_definition:
        raise Conflict("no_goal", "The proposal needs a goal that is a theorem: set main_item_id.")
    if not proposal.fields.exists():
        raise Conflict("no_field", "The proposal needs a field: set field_ids, with ids from GET /fields.")
    naming.require_usable(proposal.name)
    _refuse(
        "unfilled_item",
        f"These drafts still hold {HOLE} in their title or description, so put the value in its place",
        (
            item
            for item in everything
            if proposal.campaign_id and item.is_draft and HOLE in item.title + item.description
        ),
    )
    published = [(item, item.theorem) for item in everything if item.theorem]
    _refuse(
        "wrong_environment",
        "These items are in another environment than the proposal, so remove them",
        (item for item, theorem in published if theorem.environment_id != proposal.environment_id),
    )
    _refuse(
        "private_item",
        "These items are private, so make them public or the proposal private",
        (item for item, theorem in published if theorem.is_private and not proposal.is_private),
    )


def _refuse(code: str, reason: str, found: Iterable[ProposalItem]) -> None:
    if culprits := list(found):
        raise Conflict(code, f"{reason}: {', '.join(map(str, culprits))}.", item_ids=[each.pk for each in culprits])


def _run(job: Job, judge: Judge) -> jobs.Write:
    """Judge the next draft."""
    item = ProposalItem.objects.filter(publication__in=publication_job.unjudged(job)).earliest("position")
    publication = item.publication
    assert publication
    findings: list[workbench.Finding] = []

    def probe(published: Published, imports: Imports) -> None:
        findings.extend(workbench.findings(judge, published, imports))

    keep = publication_job.judge_one(job, judge, publication, None if item.is_definition else probe)

    def write() -> None:
        keep()
        module = publication.checked
        ProposalItem.objects.filter(pk=item.pk).update(
            findings=[asdict(each) for each in findings], checked_statement=module.checked_statement if module else ""
        )
        if publication_job.unjudged(job).exists():
            jobs.take_another_turn(job)
        else:
            publication_job.publish_passed(job, dry=job.kind == CHECK.name)
            _conclude(job)

    return write


def _give_up(job: Job, why: jobs.Unjudged) -> None:
    publication_job.give_up(job, why)
    _conclude(job)


def _lock(job: Job) -> None:
    lock_proposals(job.account_id)
    lock_environment(job.environment_id)


def _conclude(job: Job) -> None:
    """End the proposal's job, in the job's last transaction. Unless every draft was published, it is editable again."""
    proposal = Proposal.objects.get(job=job)
    proposal.job = None
    proposal.save(update_fields=["job"])
    waiting.announce(proposal.pk)
    if job.kind == CHECK.name:
        proposal.items.filter(publication__job=job, publication__error_code=publication_job.WITHHELD).update(
            publication=None
        )
        return
    drafts = list(proposal.items.filter(theorem=None).select_related("publication__theorem"))
    theorems = []
    for item in drafts:
        theorem = item.theorem = item.publication.theorem if item.publication else None
        if theorem is None:
            return
        if not item.readback_is_stale:
            theorem.readback, theorem.readback_model = item.readback, item.readback_model
        theorems.append(theorem)
    Theorem.objects.bulk_update(theorems, ["readback", "readback_model"])
    ProposalItem.objects.bulk_update(drafts, ["theorem"])
    _hand_in(proposal)


def _hand_in(proposal: Proposal) -> None:
    if proposal.is_private:
        proposal.status, proposal.submitted_at = Proposal.Status.PRIVATE, timezone.now()
        proposal.save(update_fields=["status", "submitted_at"])
        launch(proposal)
    else:
        start_round(proposal)


def start_round(proposal: Proposal) -> None:
    """Put it at the end of the moderators' queue."""
    proposal.status, proposal.submitted_at = Proposal.Status.IN_REVIEW, timezone.now()
    proposal.round += 1
    proposal.save(update_fields=["status", "submitted_at", "round"])


def launch(proposal: Proposal) -> Mission:
    """Make the mission of a locked proposal whose items are all published. It is private until it is approved."""
    theorem_ids = dict(proposal.items.values_list("pk", "theorem"))
    assert proposal.goal_id
    mission = Mission.objects.create(
        proposal=proposal,
        captain_id=proposal.owner_id,
        goal_id=theorem_ids[proposal.goal_id],
        name=proposal.name,
        description=proposal.description,
        mission_type=proposal.mission_type,
        environment_id=proposal.environment_id,
        is_private=True,
        team_id=proposal.team_id,
    )
    mission.fields.set(proposal.fields.all())
    Milestone.objects.bulk_create(
        Milestone(
            mission=mission,
            title=item.milestone_title,
            description=item.milestone_description,
            sort_order=sort_order,
            theorem_id=item.theorem_id,
            creator_id=proposal.owner_id,
        )
        for sort_order, item in enumerate(items.milestones(proposal))
    )
    membership.grant(mission, list(theorem_ids.values()))
    return mission


KIND = jobs.Kind("proposal", _run, _give_up, _lock)
CHECK = jobs.Kind("proposal check", _run, _give_up, _lock)
