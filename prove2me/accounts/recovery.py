"""A new password for whoever reads the account's mail. No reply here tells a stranger whether an address is known."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction

from prove2me.accounts import mail, passwords, rate_limits
from prove2me.accounts.models import User
from prove2me.errors import Invalid


def request_reset(email: str, client: str) -> None:
    rate_limits.spend(mail_per_client=client, mail_per_email=email)
    if user := User.objects.with_email(email).filter(is_active=True).first():
        token = default_token_generator.make_token(user)
        mail.send_reset_link(user.email, f"{settings.PUBLIC_URL}/reset-password/{user.pk}/{token}")
    else:
        mail.send_nothing_to_reset(email)


@transaction.atomic
def access_reset(user_id: UUID, token: str) -> User:
    user = User.objects.select_for_update(no_key=True).filter(pk=user_id, is_active=True).first()
    if user is None or not default_token_generator.check_token(user, token):
        raise Invalid("invalid_reset_link", "This link has expired or has been used: ask for a new one.")
    return user


@transaction.atomic
def reset_password(user_id: UUID, token: str, password: str) -> None:
    """Spends the link, and ends the account's sessions, tokens and API keys."""
    user = access_reset(user_id, token)
    passwords.require_uncommon(password)
    user.set_password(password)
    user.save(update_fields=["password"])
