"""What moderators may do to an account. The admin logs their reasons."""

from django.contrib.auth.models import Group

from prove2me.accounts import profiles
from prove2me.accounts.models import MODERATORS, User
from prove2me.accounts.roles import require_admin, require_moderator
from prove2me.errors import Forbidden


def set_suspended(moderator: User, account: User, *, suspended: bool) -> None:
    """Its tokens, keys and sessions end for good. Its work stays."""
    if account == moderator:
        raise Forbidden("own_account", "You cannot suspend your own account: ask an admin.")
    require_say_over(moderator, account)
    account.is_active = not suspended
    account.save(update_fields=["is_active"])


def take_down_avatar(moderator: User, account: User) -> None:
    require_say_over(moderator, account)
    profiles.remove_avatar(account)


def take_down_profile(moderator: User, account: User) -> None:
    require_say_over(moderator, account)
    profiles.update_profile(account, {"bio": "", "affiliation": "", "location": "", "social_links": []})


def take_down_username(moderator: User, account: User) -> None:
    require_say_over(moderator, account)
    profiles.update_profile(account, {"username": f"user_{account.pk.hex[:8]}"})


def set_moderator(admin: User, account: User, *, appointed: bool) -> None:
    require_admin(admin)
    group, _ = Group.objects.get_or_create(name=MODERATORS)
    (account.groups.add if appointed else account.groups.remove)(group)


def has_say_over(moderator: User, account: User) -> bool:
    """Only an admin acts on the account of a moderator or an admin."""
    return moderator.is_admin or not account.is_moderator


def require_say_over(moderator: User, account: User) -> None:
    require_moderator(moderator)
    if not has_say_over(moderator, account):
        require_admin(moderator)
