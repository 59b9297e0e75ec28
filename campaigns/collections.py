"""Collections: their missions, their editors, and what others suggest for them. An admin may do what an owner may."""

from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from campaigns.models import Collection, Listing, Suggestion
from missions import catalogue
from missions.access import access_mission, listed_missions
from missions.models import Mission
from missions.models.missions import COMPLETE
from missions.naming import slug_of
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Conflict, Forbidden, Invalid
from prove2me.lookups import get_by_id, get_first, lock_row
from prove2me.rows import assign, given

PENDING, ACCEPTED = Suggestion.Status.PENDING, Suggestion.Status.ACCEPTED


def counted() -> QuerySet[Collection]:
    """With `open_mission_count`, most first."""
    is_open = Q(listings__mission__is_listed=True) & ~Q(listings__mission__goal__status__in=COMPLETE)
    collections = Collection.objects.annotate(open_mission_count=Count("listings", filter=is_open))
    return collections.order_by("-open_mission_count", "-created_at")


def access_collection(slug: str) -> Collection:
    return get_first(counted().filter(slug=slug))


def missions_of(collection: Collection, status: str = "all") -> QuerySet[Mission]:
    """In the order added."""
    missions = catalogue.with_status(listed_missions(None), status)
    return missions.filter(listings__collection=collection).order_by("listings__id")


def owns(user: User, collection: Collection) -> bool:
    return user.pk == collection.owner_id or user.is_admin


def edits(user: User, collection: Collection) -> bool:
    return owns(user, collection) or collection.editors.filter(pk=user.pk).exists()


def create(moderator: User, name: str, description: str = "", owner_id: UUID | None = None) -> Collection:
    require_moderator(moderator)
    if owner_id and not User.objects.filter(pk=owner_id, is_active=True).exists():
        raise Invalid("unknown_user", "owner_id names no account: take one from GET /users.")
    fields = {"name": name, "description": description, "owner_id": owner_id or moderator.pk}
    collection, is_new = Collection.objects.get_or_create(slug=slug_of(name), defaults=fields)
    if not is_new:
        raise Conflict("name_taken", f"The collection {collection.slug} exists: choose another name.")
    return access_collection(collection.slug)


@transaction.atomic
def edit(owner: User, collection: Collection, *, name: str | None = None, description: str | None = None) -> None:
    _lock_as_owner(owner, collection)
    collection.save(update_fields=assign(collection, given(name=name, description=description)))


@transaction.atomic
def delete(owner: User, collection: Collection) -> None:
    _lock_as_owner(owner, collection)
    collection.delete()


def editors(owner: User, collection: Collection) -> QuerySet[User]:
    """Apart from the owner."""
    _require_owner(owner, collection)
    return collection.editors.order_by("username")


@transaction.atomic
def set_editor(owner: User, collection: Collection, user_id: UUID, *, appointed: bool) -> None:
    _lock_as_owner(owner, collection)
    if not appointed:
        collection.editors.remove(*User.objects.filter(pk=user_id))
    elif (account := get_by_id(User.objects.filter(is_active=True), user_id)).pk != collection.owner_id:
        collection.editors.add(account)


@transaction.atomic
def add(editor: User, collection: Collection, mission_id: UUID) -> None:
    _lock_as_editor(editor, collection)
    _list(collection, _public_mission(editor, mission_id).pk)


@transaction.atomic
def remove(editor: User, collection: Collection, mission_id: UUID) -> None:
    _lock_as_editor(editor, collection)
    collection.listings.filter(mission=mission_id).delete()


def suggestions(reader: User, collection: Collection) -> QuerySet[Suggestion]:
    """For editors the pending ones, and for others their own. Oldest first."""
    shown = Q(status=PENDING, mission__is_listed=True) if edits(reader, collection) else Q(author=reader)
    return collection.suggestions.filter(shown).select_related("author", "mission").order_by("created_at")


@transaction.atomic
def suggest(author: User, collection: Collection, mission_id: UUID, reason: str = "") -> tuple[Suggestion, bool]:
    """Also says whether it is new. A repeat changes nothing."""
    lock_row(collection)
    mission = _public_mission(author, mission_id)
    status = ACCEPTED if collection.listings.filter(mission=mission).exists() else PENDING
    new = {"reason": reason, "status": status}
    return collection.suggestions.get_or_create(mission=mission, author=author, defaults=new)


@transaction.atomic
def decide(editor: User, collection: Collection, suggestion_id: UUID, decision: str) -> None:
    _lock_as_editor(editor, collection)
    suggestion = get_by_id(collection.suggestions.all(), suggestion_id)
    if suggestion.status == decision:
        return
    if suggestion.status != PENDING:
        raise Conflict("already_decided", f"This suggestion has been {suggestion.status} already.")
    if decision == ACCEPTED:
        _list(collection, suggestion.mission_id)
    else:
        collection.suggestions.filter(pk=suggestion.pk).update(status=decision)


def _list(collection: Collection, mission_id: UUID) -> None:
    Listing.objects.get_or_create(collection=collection, mission_id=mission_id)
    collection.suggestions.filter(mission=mission_id, status=PENDING).update(status=ACCEPTED)


def _public_mission(user: User, mission_id: UUID) -> Mission:
    mission = access_mission(user, mission_id)
    if mission.is_private or not mission.is_listed:
        raise Invalid("not_public", "A collection holds only public missions that are listed: choose another.")
    return mission


def _require_owner(user: User, collection: Collection) -> None:
    if not owns(user, collection):
        raise Forbidden("not_owner", "Only the collection's owner may do this: ask them.")


def _lock_as_owner(user: User, collection: Collection) -> None:
    lock_row(collection)
    _require_owner(user, collection)


def _lock_as_editor(user: User, collection: Collection) -> None:
    lock_row(collection)
    if not edits(user, collection):
        raise Forbidden("not_editor", "Only the collection's editors may do this: send them a suggestion instead.")
