"""Creating, correcting and closing a campaign."""

from typing import TypedDict, Unpack

from django.db import transaction

from campaigns.models import Campaign
from missions.campaigning import HOLE
from missions.models import Mission
from missions.naming import slug_of
from missions.proposals import releases
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Conflict, Invalid
from prove2me.rows import assign
from theorems.models import Theorem
from theorems.publications import publishing

# What the judge compares a goal with.
LEAN_TEXT = ("template_theorem", "template_preamble", "template_statement")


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
    found = releases.with_definitions(foundation)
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


@transaction.atomic
def create(moderator: User, foundation: Mission, **fields: Unpack[CampaignEdit]) -> Campaign:
    """Without a `template_preamble`, the template imports the foundation's definitions."""
    require_moderator(moderator)
    if foundation.is_private:
        raise Invalid("private_mission", "A campaign's foundation must be a public mission.")
    if not fields.get("template_preamble"):
        fields["template_preamble"] = "\n".join(f"import {each.module_name}" for each in definitions(foundation))
    _require_template(Campaign(foundation=foundation, **fields))
    campaign, is_new = Campaign.objects.get_or_create(
        slug=slug_of(fields["name"]), defaults={"foundation": foundation, **fields}
    )
    if not is_new:
        raise Conflict("name_taken", f"The campaign {campaign.slug} exists: choose another name.")
    return campaign


@transaction.atomic
def edit(moderator: User, campaign: Campaign, **sent: Unpack[CampaignEdit]) -> None:
    """The slug stays. So does the template's Lean, once an entry has been compared with it."""
    require_moderator(moderator)
    lock(campaign)
    changes = {name: value for name, value in sent.items() if value != getattr(campaign, name)}
    if changes.keys() & {*LEAN_TEXT, "value_type"} and campaign.entries.exists():
        raise Conflict("has_entries", "Entries were checked against this template: found a new campaign instead.")
    assign(campaign, changes)
    _require_template(campaign)
    campaign.save()


def lock(campaign: Campaign) -> None:
    campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update(no_key=True))


def _require_template(campaign: Campaign) -> None:
    if HOLE not in campaign.template_statement:
        raise Invalid("no_hole", f"The template's statement needs {HOLE} where an entry's number goes.")
    if HOLE in campaign.template_preamble:
        raise Invalid("misplaced_hole", f"Entries share their definitions, so {HOLE} belongs in the statement alone.")
    template(campaign)
