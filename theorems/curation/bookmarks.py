"""Each account's list of saved theorems."""

from django.db.models import F, QuerySet

from prove2me.accounts.models import User
from theorems.access import visible_theorems
from theorems.models import Bookmark, Theorem


def save(account: User, theorem: Theorem) -> bool:
    """Whether it is new on the list."""
    return Bookmark.objects.get_or_create(account=account, theorem=theorem)[1]


def remove(account: User, theorem: Theorem) -> None:
    Bookmark.objects.filter(account=account, theorem=theorem).delete()


def saved(account: User) -> QuerySet[Theorem]:
    """Each with `saved_at`, the latest first."""
    theorems = visible_theorems(account).filter(bookmarks__account=account)
    return theorems.annotate(saved_at=F("bookmarks__saved_at")).order_by("-saved_at")
