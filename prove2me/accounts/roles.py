from prove2me.accounts.models import User
from prove2me.errors import Forbidden


def require_moderator(user: User) -> None:
    if not user.is_moderator:
        raise Forbidden("not_moderator", "Only a moderator may do this: ask one.")


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise Forbidden("not_admin", "Only an admin may do this: ask one.")
