"""A mission's reading list."""

from typing import TypedDict, Unpack
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from missions import captaincy
from missions.access import visible_missions
from missions.locks import lock_mission
from missions.models import Mission, Resource
from prove2me.accounts.models import User
from prove2me.accounts.moderation import require_say_over
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Forbidden
from prove2me.lookups import get_by_id, reread

ORDERS = {"top": ("-vote_count", "-created_at"), "newest": ("-created_at",)}


def visible_resources(reader: User | None) -> QuerySet[Resource]:
    """With `vote_count` and `my_vote`."""
    resources = Resource.objects.filter(mission__in=visible_missions(reader)).select_related("author")
    return resources.annotate(
        vote_count=Sum("votes__value", default=0), my_vote=Sum("votes__value", filter=Q(votes__voter=reader), default=0)
    )


def resources_of(reader: User | None, mission: Mission, sort: str = "top") -> QuerySet[Resource]:
    return visible_resources(reader).filter(mission=mission).order_by(*ORDERS[sort])


def access_resource(reader: User | None, mission_id: UUID, resource_id: UUID) -> Resource:
    return get_by_id(visible_resources(reader).filter(mission=mission_id).select_related("mission"), resource_id)


class Link(TypedDict, total=False):
    title: str
    url: str
    type: str
    description: str


@transaction.atomic
def add(author: User, mission: Mission, **link: Unpack[Link]) -> Resource:
    lock_mission(mission)
    return mission.resources.create(author=author, **link)


def require_author(editor: User, resource: Resource) -> None:
    if editor.pk != resource.author_id:
        raise Forbidden("not_author", "Only its author may edit a resource: add your own.")


def edit(editor: User, resource: Resource, **link: Unpack[Link]) -> None:
    require_author(editor, resource)
    Resource.objects.filter(pk=resource.pk).update(**link)


@transaction.atomic
def delete(editor: User, resource: Resource) -> None:
    lock_mission(resource.mission)
    if editor.pk != resource.author_id and not captaincy.commands(editor, resource.mission):
        raise Forbidden(
            "not_author", "Only its author or the captain may delete a resource: ask them, or vote it down."
        )
    resource.delete()


@transaction.atomic
def take_down(moderator: User, resource: Resource) -> None:
    require_moderator(moderator)
    lock_mission(resource.mission)
    access_resource(moderator, resource.mission_id, resource.pk).delete()


def take_down_all(moderator: User, author: User) -> None:
    """All of a spammer's resources on public missions."""
    require_say_over(moderator, author)
    Resource.objects.filter(author=author, mission__is_private=False).delete()


@transaction.atomic
def vote(voter: User, resource: Resource, value: int) -> None:
    """0 withdraws the vote."""
    lock_mission(resource.mission)
    reread(resource)
    if value:
        resource.votes.update_or_create(voter=voter, defaults={"value": value})
    else:
        resource.votes.filter(voter=voter).delete()
