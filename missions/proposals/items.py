"""A proposal's items: drafts and references, their confirmation, and the milestones among them."""

from collections.abc import Mapping
from typing import Any, TypedDict, Unpack
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max, QuerySet

from missions.captaincy import OTHER_AUDIENCE
from missions.models import Proposal, ProposalItem
from missions.proposals.drafting import lock_editable
from prove2me.digests import require_unchanged
from prove2me.errors import Conflict, Invalid, NotFound, TooLarge
from prove2me.lookups import get_by_id, reread
from prove2me.rows import assign
from theorems.models import Theorem
from theorems.publications import publishing

MAX_ITEMS = 500

# What sending a draft again replaces even where it is left out. A read-back stays, and goes stale.
BLANK = {"title": "", "preamble": "", "formal_statement": "", "description": "", "source": "", "tags": ()}


class DraftText(TypedDict, total=False):
    title: str
    preamble: str
    formal_statement: str
    description: str
    source: str
    tags: list[str]
    readback: str
    readback_model: str


def for_publishing(item: ProposalItem) -> publishing.Publishable:
    """Refuses a draft that could not be queued."""
    rest: dict[str, Any] = {"title": item.title, "source": item.source, "tags": item.tags}
    if item.kind == ProposalItem.Kind.DEFINITION:
        return publishing.definition(item.name, item.preamble, description=item.description, **rest)
    return publishing.problem(item.name, item.formal_statement, item.description, preamble=item.preamble, **rest)


@transaction.atomic
def put_draft(proposal: Proposal, kind: str, name: str, **text: Unpack[DraftText]) -> tuple[ProposalItem, bool]:
    """Add a draft or overwrite the one of that kind and name. Also says whether it is new."""
    lock_editable(proposal)
    earlier = proposal.items.filter(kind=kind, name=name).first()
    if not earlier and proposal.items.filter(theorem=None).count() >= settings.MAX_UNFINISHED_JOBS:
        raise TooLarge(
            "too_many_drafts",
            f"A proposal may have at most {settings.MAX_UNFINISHED_JOBS} drafts: publish some, and refer to them.",
        )
    item = earlier or _appended(proposal, kind, version=0)
    _revise(item, {**BLANK, **text, "name": name})
    return item, not earlier


@transaction.atomic
def edit_draft(proposal: Proposal, item_id: UUID, name: str = "", **text: Unpack[DraftText]) -> ProposalItem:
    lock_editable(proposal)
    item = get_by_id(proposal.items.all(), item_id)
    _revise(item, {**text, "name": name or item.name})
    return item


def _revise(item: ProposalItem, changes: Mapping[str, Any]) -> None:
    if not item.is_draft:
        raise Conflict(
            "item_published", f"{item} is published and cannot change: remove it, and add a draft under a new name."
        )
    if changes.get("readback") and not changes.get("readback_model"):
        raise Invalid("readback_model_missing", "readback needs readback_model: name the model that wrote it.")
    old_code, old_readback = (item.name, item.preamble, item.formal_statement), item.readback
    assign(item, changes)
    if item.readback and not item.readback_model:
        raise Invalid("readback_model_missing", "readback needs readback_model: clear both, or neither.")
    if item.readback != old_readback:
        item.readback_is_stale = False
    elif item.readback and (item.preamble, item.formal_statement) != old_code[1:]:
        item.readback_is_stale = True
    if (item.name, item.preamble, item.formal_statement) != old_code:
        item.findings, item.checked_statement = [], ""
        _outdate_drafts(item)
    checked = for_publishing(item)
    item.module_name, item.tags = checked.module_name, checked.tags
    if other := item.proposal.items.filter(module_name=item.module_name).exclude(pk=item.pk).first():
        raise Conflict(
            "name_taken", f"The item {other} already has the module {item.module_name}: choose another name."
        )
    item.version, item.confirmed_digest, item.publication = item.version + 1, "", None
    item.save()


def _outdate_drafts(changed: ProposalItem) -> None:
    """Any draft may import a definition, so what Lean said of them no longer holds."""
    if changed.is_definition and changed.is_draft:
        changed.proposal.items.filter(theorem=None).update(findings=[], checked_statement="", publication=None)


@transaction.atomic
def add_reference(proposal: Proposal, theorem: Theorem) -> ProposalItem:
    lock_editable(proposal)
    if theorem.deprecated_at:
        raise Invalid("deprecated", f"{theorem.name} is deprecated: refer to what replaced it.")
    # It may have been shared during the wait for the lock.
    reread(theorem)
    if theorem.private_to not in (None, proposal.audience_id):
        raise Invalid("private_theorem", f"{theorem.name} {OTHER_AUDIENCE}")
    if proposal.items.filter(theorem=theorem).exists():
        raise Conflict("already_an_item", f"{theorem.name} is in this proposal already.")
    item = _appended(proposal, ProposalItem.Kind.REFERENCE, theorem=theorem)
    item.save()
    return item


def _appended(proposal: Proposal, kind: str, *, version: int = 1, theorem: Theorem | None = None) -> ProposalItem:
    if proposal.items.count() >= MAX_ITEMS:
        raise TooLarge(
            "too_many_items", f"A proposal may have at most {MAX_ITEMS} items: split it into a series of missions."
        )
    last = proposal.items.aggregate(last=Max("position", default=-1))["last"]
    return ProposalItem(proposal=proposal, position=last + 1, kind=kind, version=version, theorem=theorem)


@transaction.atomic
def remove(proposal: Proposal, item_id: UUID) -> None:
    lock_editable(proposal)
    item = get_by_id(proposal.items.all(), item_id)
    _outdate_drafts(item)
    item.delete()


@transaction.atomic
def confirm(proposal: Proposal, digests_seen: Mapping[UUID, str | None], version_seen: int | None = None) -> None:
    """A person vouches for these items, each with the digest that it had when they read it."""
    lock_editable(proposal)
    items = list(proposal.items.filter(pk__in=list(digests_seen)).select_related("theorem"))
    if len(items) != len(digests_seen):
        raise NotFound
    for item in items:
        if version_seen not in (None, item.version):
            raise Conflict("stale_version", "The item has changed since you read it: read it again, then confirm.")
        require_unchanged(digests_seen[item.pk], item.digest, str(item))
        item.confirmed_digest = item.digest
    ProposalItem.objects.bulk_update(items, ["confirmed_digest"])


@transaction.atomic
def unconfirm(proposal: Proposal, item_id: UUID) -> None:
    lock_editable(proposal)
    if not proposal.items.filter(pk=item_id).update(confirmed_digest=""):
        raise NotFound


def milestones(proposal: Proposal) -> QuerySet[ProposalItem]:
    """An item that has since become the goal keeps its text, but is no milestone for as long as it is the goal."""
    return proposal.items.exclude(milestone_title="").exclude(pk__in=[proposal.goal_id] if proposal.goal_id else [])


@transaction.atomic
def put_milestone(proposal: Proposal, item_id: UUID, milestone_title: str, milestone_description: str) -> bool:
    """Says whether the milestone is new."""
    lock_editable(proposal)
    item = get_by_id(proposal.items.all(), item_id)
    if item.is_definition:
        raise Invalid("not_a_theorem", f"{item} is a definition: only a theorem can be a milestone.")
    if item.pk == proposal.goal_id:
        raise Conflict("goal_is_no_milestone", f"{item} is the goal: milestones are the steps towards it.")
    _reword(item, milestone_title, milestone_description)
    return not item.milestone_title


@transaction.atomic
def edit_milestone(
    proposal: Proposal, item_id: UUID, milestone_title: str = "", milestone_description: str = ""
) -> None:
    lock_editable(proposal)
    item = get_by_id(milestones(proposal), item_id)
    _reword(item, milestone_title or item.milestone_title, milestone_description or item.milestone_description)


def _reword(item: ProposalItem, title: str, description: str) -> None:
    texts = {"milestone_title": title, "milestone_description": description}
    ProposalItem.objects.filter(pk=item.pk).exclude(**texts).update(**texts, version=F("version") + 1)


@transaction.atomic
def remove_milestone(proposal: Proposal, item_id: UUID) -> None:
    lock_editable(proposal)
    _reword(get_by_id(milestones(proposal), item_id), "", "")
