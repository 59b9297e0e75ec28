"""Access tokens: JWTs that last an hour, for a person who logged in or for an agent with an API key."""

import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

import jwt
from django.utils import timezone
from django.utils.crypto import salted_hmac

from prove2me.accounts.models import ApiKey, User
from prove2me.errors import Unauthorized

LIFETIME = timedelta(hours=1)
ALGORITHM = "HS256"
RENEWAL = "get a new one from POST /agent/refresh, /refresh or /login."


@dataclass(frozen=True)
class AccessToken:
    text: str
    expires_at: datetime


@dataclass(frozen=True)
class Access:
    """What a valid token stands for; a view finds it in `request.auth`."""

    user: User
    key_id: uuid.UUID | None
    """The API key that an agent's token came from."""

    @property
    def is_agent(self) -> bool:
        return self.key_id is not None


def issue(user: User, key: ApiKey | None = None) -> AccessToken:
    expires_at = timezone.now() + LIFETIME
    claims = {"sub": str(user.id), "stamp": str(user.stamp), "exp": expires_at, "jti": uuid.uuid4().hex}
    if key:
        claims["key"] = str(key.id)
    return AccessToken(jwt.encode(claims, _signing_key(), ALGORITHM), expires_at)


def verify(text: str) -> Access:
    try:
        claims = jwt.decode(text, _signing_key(), [ALGORITHM], options={"require": ["sub", "stamp", "exp"]})
    except jwt.ExpiredSignatureError as error:
        raise Unauthorized("token_expired", f"The access token has expired: {RENEWAL}") from error
    except jwt.InvalidTokenError as error:
        raise Unauthorized("invalid_token", f"That is not an access token of this server: {RENEWAL}") from error
    holders = User.objects.filter(id=claims["sub"], stamp=claims["stamp"], is_active=True)
    if "key" in claims:
        holders = holders.filter(apikey=claims["key"])
    user = holders.first()
    if user is None:
        raise Unauthorized("token_revoked", f"The access token has been revoked: {RENEWAL}")
    return Access(user, uuid.UUID(claims["key"]) if "key" in claims else None)


def _signing_key() -> bytes:
    return salted_hmac("prove2me access token", "", algorithm="sha256").digest()
