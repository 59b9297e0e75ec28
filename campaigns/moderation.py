"""What moderators may do to a collection. The admin logs their reasons."""

from campaigns.models import Collection, Suggestion
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator


def take_down_texts(moderator: User, collection: Collection) -> None:
    """Its slug comes from the name that a moderator gave it."""
    require_moderator(moderator)
    Collection.objects.filter(pk=collection.pk).update(name=collection.slug[:200], description="")


def take_down_reason(moderator: User, suggestion: Suggestion) -> None:
    require_moderator(moderator)
    Suggestion.objects.filter(pk=suggestion.pk).update(reason="")
