"""Asking for a private mission to become public. `reviews` decides."""

from dataclasses import astuple, dataclass

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal

from missions import milestones, naming
from missions.captaincy import take_command
from missions.models import Mission, Proposal
from missions.proposals import launching
from prove2me.accounts.models import User
from prove2me.digests import digest_of, require_unchanged
from prove2me.errors import Conflict
from theorems.curation import visibility
from theorems.curation.visibility import Attachment, Disclosure
from theorems.models import Theorem

disclosing = Signal()
"""Higher apps add to `attachments` what would show if this `mission` were public."""


@dataclass(frozen=True)
class Release:
    at_once: Disclosure
    on_approval: list[Attachment]
    digest: str


def preview(mission: Mission) -> Release:
    """All that a request would publish."""
    return _release(mission, visibility.disclosure_of(contents(mission)))


def _release(mission: Mission, at_once: Disclosure) -> Release:
    steps = milestones.milestones_of(mission)
    later = [
        Attachment("mission", mission.pk, mission.name, mission.description),
        *(Attachment("milestone", each.pk, each.title, each.description) for each in steps),
        *contributions(mission),
    ]
    return Release(at_once, later, digest_of(at_once.digest, [astuple(each) for each in later]))


def contributions(mission: Mission) -> list[Attachment]:
    """Its resources and comments."""
    links = mission.resources.order_by("created_at", "pk")
    found = [Attachment("resource", each.pk, f"{each.title} ({each.url})", each.description) for each in links]
    disclosing.send(Mission, mission=mission, attachments=found)
    return found


def contents(mission: Mission) -> list[Theorem]:
    """What a release publishes, apart from all that these depend on: definitions, linked milestones and the goal."""
    is_definition = Q(theorem__status=Theorem.Status.DEFINITION, theorem__deprecated_at=None)
    definitions = mission.proposal.items.filter(is_definition).select_related("theorem")
    chosen = [
        *(item.theorem for item in definitions),
        *(each.theorem for each in milestones.milestones_of(mission)),
        mission.goal,
    ]
    return [theorem for theorem in dict.fromkeys(chosen) if theorem]


@transaction.atomic
def request(captain: User, mission: Mission, digest_seen: str | None = None) -> Disclosure:
    """Gives what this made public, which it stays whatever the moderator decides."""
    take_command(captain, mission)
    if not mission.is_private:
        raise Conflict("mission_public", "This mission is public already.")
    visibility.require_control(captain, mission)
    if mission.awaits_release:
        raise Conflict("release_pending", "This mission's release is in review already: wait for the decision.")
    naming.require_usable(mission.name)
    made_public = visibility.make_public(captain, contents(mission))
    # Of what was really published: a refusal rolls that back.
    require_unchanged(digest_seen, _release(mission, made_public).digest, "What the release would publish")
    launching.start_round(mission.proposal)
    mission.release_requested_at = mission.proposal.submitted_at
    mission.save(update_fields=["release_requested_at"])
    return made_public


@transaction.atomic
def withdraw(captain: User, mission: Mission) -> None:
    take_command(captain, mission)
    if not mission.awaits_release:
        raise Conflict("no_release_pending", "No release of this mission is in review, so there is none to withdraw.")
    Proposal.objects.filter(pk=mission.proposal_id).update(status=Proposal.Status.PRIVATE)
    mission.release_requested_at = None
    mission.save(update_fields=["release_requested_at"])
