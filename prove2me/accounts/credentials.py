"""Passwords, refresh tokens and API keys, and their exchange for access tokens."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.contrib.auth import authenticate
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from prove2me.accounts import rate_limits, tokens
from prove2me.accounts.models import ApiKey, RefreshToken, User
from prove2me.errors import NotFound, Unauthorized

API_KEY_PREFIX = "p2m_"
API_KEY_LIFETIME = timedelta(days=30)
REFRESH_LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Login:
    user: User
    access: tokens.AccessToken
    refresh_token: str


@dataclass(frozen=True)
class NewApiKey:
    key: ApiKey
    text: str


def log_in(email: str, password: str, client: str) -> Login:
    return _start_login(identify(email, password, client))


def identify(email: str, password: str, client: str) -> User:
    """The one check of a password, for the API and for browsers."""
    # Counted before the check, so that guesses sent at the same time cannot all slip under the limit.
    limits = {"login_per_client_and_email": f"{client} {email}", "login_per_client": client, "login_per_email": email}
    rate_limits.spend(**limits)
    user = authenticate(username=email, password=password)  # hashes for an unknown address too
    if user is None:
        # One reply for every cause, or registering an address and then logging in would show whether it was known.
        raise Unauthorized(
            "invalid_credentials",
            "Wrong email or password, or the account is unconfirmed or suspended: "
            "check both, and after registering send the mailed code to POST /confirm-email.",
        )
    rate_limits.refund(**limits)
    return user


@transaction.atomic
def refresh(refresh_token: str) -> Login:
    candidates = RefreshToken.objects.filter(RefreshToken.valid(), digest=_digest(refresh_token))
    spent = candidates.select_related("user").select_for_update(of=["self"]).first()
    if spent is None:
        raise Unauthorized(
            "invalid_refresh_token", "The refresh token is unknown, already used or expired: log in again."
        )
    spent.delete()
    return _start_login(spent.user)


@transaction.atomic
def _start_login(user: User) -> Login:
    now, text = timezone.now(), secrets.token_urlsafe(32)
    RefreshToken.objects.filter(user=user, expires_at__lt=now).delete()
    RefreshToken.objects.create(user=user, stamp=user.stamp, digest=_digest(text), expires_at=now + REFRESH_LIFETIME)
    return Login(user, tokens.issue(user), text)


def create_api_key(user: User) -> NewApiKey:
    text = API_KEY_PREFIX + secrets.token_hex(32)
    key = ApiKey.objects.create(
        user=user,
        stamp=user.stamp,
        digest=_digest(text),
        prefix=text[:12],
        expires_at=timezone.now() + API_KEY_LIFETIME,
    )
    return NewApiKey(key, text)


def api_keys(user: User) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(user=user, stamp=user.stamp).order_by("-created_at")


def revoke_api_key(user: User, key_id: UUID) -> None:
    deleted, _ = api_keys(user).filter(id=key_id).delete()
    if not deleted:
        raise NotFound


def exchange_api_key(text: str) -> tokens.AccessToken:
    key = ApiKey.objects.filter(ApiKey.valid(), digest=_digest(text)).select_related("user").first()
    if key is None:
        raise Unauthorized(
            "invalid_api_key",
            "The API key is unknown, expired or revoked: log in and make a new one with POST /agent/api-key.",
        )
    ApiKey.objects.filter(id=key.id).update(last_used_at=timezone.now())
    return tokens.issue(key.user, key)


def _digest(secret: str) -> str:
    # 256 random bits need neither a salt nor a slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()
