"""How accounts come to be. No reply here tells a stranger whether an address is known."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import check_password, make_password
from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from prove2me.accounts import mail, passwords, rate_limits
from prove2me.accounts.models import MODERATORS, Registration, User
from prove2me.errors import Conflict, Forbidden, Invalid

CODE_LIFETIME = timedelta(hours=1)
MAX_WRONG_TRIES = 5


def register(email: str, password: str, profile: Mapping[str, object], client: str) -> None:
    email = email.lower()
    _require_admitted(email)
    passwords.require_uncommon(password)
    rate_limits.spend(mail_per_client=client, mail_per_email=email)
    password_hash = make_password(password)
    with transaction.atomic():
        pending, _ = Registration.objects.select_for_update().get_or_create(
            email=email, defaults={"password_hash": password_hash, "code_expires_at": timezone.now()}
        )
        # Checked for a first registration and a known address too, so that all cases take equally long.
        if check_password(password, pending.password_hash):
            pending.profile = profile
        else:
            pending.contested = True
        code = _renew_code(pending)
        known = User.objects.with_email(email).exists()
        if known:
            pending.delete()
    if known:
        mail.send_already_registered(email)
    else:
        mail.send_code(email, code)


def resend_code(email: str, client: str) -> None:
    email = email.lower()
    _require_admitted(email)
    rate_limits.spend(resend_per_email=email, mail_per_client=client, mail_per_email=email)
    with transaction.atomic():
        pending = Registration.objects.select_for_update().filter(email=email).first()
        code = _renew_code(pending) if pending else None
    if code:
        mail.send_code(email, code)
    elif User.objects.with_email(email).exists():
        mail.send_already_registered(email)
    else:
        mail.send_not_registered(email)


def confirm(email: str, code: str, client: str, password: str | None = None) -> User:
    """Turn a registration into an account. Whoever holds the code owns the address, and so may set its `password`."""
    email = email.lower()
    _require_admitted(email)
    if password is not None:
        passwords.require_uncommon(password)
    rate_limits.spend(confirm_per_client=client, confirm_per_email=email)
    with transaction.atomic():
        live = Registration.objects.filter(code_expires_at__gt=timezone.now(), wrong_tries__lt=MAX_WRONG_TRIES)
        pending = live.select_for_update().filter(email=email).first()
        if pending and constant_time_compare(pending.code_digest, _digest(code)):
            if pending.contested and password is None:
                # Keeping the first password or the last would hand the account to a stranger who came first or last.
                raise Conflict(
                    "password_needed",
                    "This address was registered with more than one password: "
                    "send the code again together with the `password` that the account should have.",
                )
            if password is None or check_password(password, pending.password_hash):
                return _create(email, pending.password_hash, **pending.profile)
            # The profile came with another password, and so perhaps from a stranger.
            return _create(email, make_password(password))
        if pending:
            pending.wrong_tries += 1
            pending.save(update_fields=["wrong_tries"])
    # Outside the transaction, which would otherwise forget the wrong try.
    raise Invalid(
        "invalid_code",
        "The code is wrong or no longer valid: use the newest one, or get another from POST /resend-confirmation.",
    )


@transaction.atomic
def create_user(email: str, password: str, *, username: str = "", moderator: bool = False, admin: bool = False) -> User:
    """A confirmed account, on the operator's word."""
    passwords.require_uncommon(password)
    user = _create(email.lower(), make_password(password), username=username, is_superuser=admin)
    if moderator:
        user.groups.add(Group.objects.get_or_create(name=MODERATORS)[0])
    return user


def _require_admitted(email: str) -> None:
    if settings.REGISTRATION == "closed":
        raise Forbidden("registration_closed", "Registration is closed: ask this server's operator for an account.")
    domains = settings.REGISTRATION.split(",")
    if settings.REGISTRATION != "open" and email.rpartition("@")[2] not in domains:
        raise Forbidden(
            "registration_restricted",
            f"Only addresses at {', '.join(domains)} may register: use one, or ask this server's operator.",
        )


def _create(email: str, password_hash: str, username: str = "", **fields: Any) -> User:
    Registration.objects.filter(email=email).delete()
    try:
        return User.objects.create(
            email=email,
            password=password_hash,
            username=username or f"intro_user{secrets.randbelow(10**4):04}",
            terms_at_signup=settings.TERMS_VERSION,
            **fields,
        )
    except IntegrityError as error:
        raise Conflict("email_taken", f"{email} already has an account: log in, or use another address.") from error


def _renew_code(pending: Registration) -> str:
    code = f"{secrets.randbelow(10**6):06}"
    pending.code_digest = _digest(code)
    pending.code_expires_at = timezone.now() + CODE_LIFETIME
    pending.wrong_tries = 0
    pending.save()
    return code


def _digest(code: str) -> str:
    return salted_hmac("prove2me confirmation code", code, algorithm="sha256").hexdigest()
