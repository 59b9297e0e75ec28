"""A live mission's milestones, and their history."""

from typing import Any, TypedDict, Unpack
from uuid import UUID

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from missions import captaincy
from missions.models import Milestone, MilestoneEvent, Mission
from prove2me.accounts.models import User
from prove2me.errors import Invalid, NotFound, TooLarge
from prove2me.lookups import reread
from prove2me.rows import assign
from theorems.access import in_audience, seen_by
from theorems.models import Theorem

MAX_MILESTONES = 1000
MAX_SORT_ORDER = 10**9

# By column: the name in the API, and so in the history.
TEXTS = {"title": "title", "description": "milestone_description"}
LINK = "theorem_id"


def milestones_of(mission: Mission) -> QuerySet[Milestone]:
    """In order. All that they link is as visible as the mission."""
    return mission.milestones.filter(deleted_at=None).select_related("theorem")


@transaction.atomic
def create(
    editor: User,
    mission: Mission,
    title: str,
    description: str,
    *,
    sort_order: int | None = None,
    theorem_id: UUID | None = None,
) -> Milestone:
    captaincy.take_command(editor, mission)
    captaincy.require_unfrozen(mission)
    others = milestones_of(mission)
    if others.count() >= MAX_MILESTONES:
        raise TooLarge(
            "too_many_milestones", f"A mission may have at most {MAX_MILESTONES} milestones: delete some first."
        )
    if sort_order is None:
        sort_order = others.aggregate(last=Max("sort_order", default=-1))["last"] + 1
    theorem = captaincy.link(editor, mission, theorem_id) if theorem_id else None
    return mission.milestones.create(
        title=title, description=description, sort_order=sort_order, theorem=theorem, creator=editor
    )


class MilestoneEdit(TypedDict, total=False):
    title: str
    description: str
    sort_order: int
    theorem_id: UUID | None


@transaction.atomic
def edit(editor: User, milestone: Milestone, *, reason: str = "", **sent: Unpack[MilestoneEdit]) -> None:
    _lock(editor, milestone)
    if not sent:
        raise Invalid("empty_body", "Nothing to change: send title, milestone_description, sort_order or theorem_id.")
    changes: dict[str, Any] = {name: value for name, value in sent.items() if value != getattr(milestone, name)}
    event = MilestoneEvent(milestone=milestone, editor=editor, reason=reason)
    for column, name in TEXTS.items():
        if column in changes:
            event.changed_fields.append(name)
            event.old_texts[name], event.new_texts[name] = getattr(milestone, column), changes[column]
    if LINK in changes:
        event.changed_fields.append(LINK)
        event.old_theorem_id = milestone.theorem_id
        event.new_theorem = captaincy.link(editor, milestone.mission, changes[LINK]) if changes[LINK] else None
    if event.changed_fields:
        event.save()
    milestone.save(update_fields=assign(milestone, changes))


@transaction.atomic
def delete(editor: User, milestone: Milestone, reason: str = "") -> None:
    _lock(editor, milestone)
    milestone.events.create(
        event_type=MilestoneEvent.Type.DELETED, editor=editor, reason=reason, old_theorem_id=milestone.theorem_id
    )
    milestone.deleted_at = timezone.now()
    milestone.save(update_fields=["deleted_at"])


def _lock(editor: User, milestone: Milestone) -> None:
    captaincy.take_command(editor, milestone.mission)
    reread(milestone)
    if milestone.deleted_at:
        raise NotFound
    captaincy.require_unfrozen(milestone.mission)


def visible_events(reader: User | None) -> QuerySet[MilestoneEvent]:
    """Of missions that the reader may see. What was changed while a mission was private stays private.

    So does a change to or from a theorem that the reader may not see, which a team can get with a released mission.
    """
    is_public = Q(created_at__gte=F("milestone__mission__approved_at"))
    is_theirs = in_audience(reader, "editor", "milestone__mission__proposal__team") if reader else Q()
    links = (Q(**{link: None}) | seen_by(reader, Theorem.OWNER, f"{link}__") for link in ("old_theorem", "new_theorem"))
    return MilestoneEvent.objects.filter(is_public | is_theirs, *links)


def history(reader: User | None, milestone: Milestone) -> QuerySet[MilestoneEvent]:
    return visible_events(reader).filter(milestone=milestone).select_related("editor")
