"""Creating, correcting, closing and deleting a campaign."""

import copy
from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

from django.db import IntegrityError, transaction

from campaigns import comparing
from campaigns.models import Campaign
from missions.campaigning import HOLE
from missions.models import Mission, Proposal
from missions.naming import slug_of
from missions.proposals import foundations, releases
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Conflict, Invalid
from prove2me.lookups import lock_row
from prove2me.rows import assign
from theorems.models import Theorem
from theorems.publications import publishing

# What the judge compares a goal with.
LEAN_TEXT = ("template_theorem", "template_preamble", "template_statement", "value_type")


class CampaignEdit(TypedDict, total=False):
    name: str
    description: str
    status: str
    value_type: str
    bound_type: str
    value_direction: str
    template_theorem: str
    template_preamble: str
    template_statement: str
    template_title: str
    template_nl: str
    template_tags: list[str]


def definitions(foundation: Mission) -> list[Theorem]:
    found = foundations.with_definitions(releases.contents(foundation))
    return [each for each in found if each.is_definition and not each.is_private and not each.deprecated_at]


def template(campaign: Campaign) -> publishing.Publishable:
    """The goal, with its hole left in."""
    return publishing.problem(
        campaign.template_theorem,
        campaign.template_statement,
        campaign.template_nl,
        preamble=campaign.template_preamble,
        title=campaign.template_title,
        tags=campaign.template_tags,
    )


def request_check(moderator: User, campaign: Campaign | None, **fields: Any) -> None:
    """Have the judge compile the template that `create`, or `edit` of this campaign, would get from these fields."""
    require_moderator(moderator)
    if campaign is None:
        campaign = _unsaved(**fields)
    elif not _apply(campaign := copy.copy(campaign), fields):
        return
    comparing.request_compiling(moderator, campaign)


@transaction.atomic
def create(moderator: User, foundation: Mission, **fields: Unpack[CampaignEdit]) -> Campaign:
    """`request_check` comes first."""
    require_moderator(moderator)
    campaign = _unsaved(foundation, **fields)
    comparing.require_compiling(campaign)
    campaign.slug = slug_of(campaign.name)
    try:
        campaign.save(force_insert=True)
    except IntegrityError:
        raise Conflict("name_taken", f"The campaign {campaign.slug} exists: choose another name.") from None
    return campaign


def _unsaved(foundation: Mission, **fields: Unpack[CampaignEdit]) -> Campaign:
    """Without a `template_preamble`, the template imports the foundation's definitions."""
    if foundation.is_private:
        raise Invalid("private_mission", "A campaign's foundation must be a public mission.")
    if not fields.get("template_preamble"):
        fields["template_preamble"] = "\n".join(f"import {each.module_name}" for each in definitions(foundation))
    campaign = Campaign(foundation=foundation, **fields)
    _require_template(campaign)
    return campaign


@transaction.atomic
def edit(moderator: User, campaign: Campaign, **changes: Unpack[CampaignEdit]) -> None:
    """The slug stays. So does the template's Lean, once an entry has been compared with it."""
    require_moderator(moderator)
    lock_row(campaign)
    if _apply(campaign, changes):
        comparing.require_compiling(campaign)
    campaign.save()


def _apply(campaign: Campaign, changes: Mapping[str, object]) -> bool:
    """Tells whether the template's Lean has changed."""
    has_new_lean = any(changes[name] != getattr(campaign, name) for name in changes.keys() & LEAN_TEXT)
    if has_new_lean and campaign.entries.exists():
        raise Conflict("has_entries", "Entries were checked against this template: create a new campaign instead.")
    assign(campaign, changes)
    _require_template(campaign)
    return has_new_lean


@transaction.atomic
def delete(moderator: User, campaign: Campaign) -> None:
    """Proposals that were meant for it become ordinary ones."""
    require_moderator(moderator)
    lock_row(campaign)
    if campaign.entries.exists():
        raise Conflict("has_entries", "This campaign has entries: close it, or remove them first.")
    Proposal.objects.filter(campaign_id=campaign.pk).update(campaign_id=None)
    campaign.delete()


def _require_template(campaign: Campaign) -> None:
    if HOLE not in campaign.template_statement:
        raise Invalid("no_hole", f"The template's statement needs {HOLE} where an entry's number goes.")
    if HOLE in campaign.template_preamble:
        raise Invalid("misplaced_hole", f"Entries share their definitions, so {HOLE} belongs in the statement alone.")
    template(campaign)
