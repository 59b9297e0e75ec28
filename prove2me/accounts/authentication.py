"""Reads the Authorization header for DRF."""

from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from prove2me.accounts import tokens
from prove2me.accounts.credentials import API_KEY_PREFIX
from prove2me.accounts.models import User
from prove2me.errors import Unauthorized


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, tokens.Access] | None:
        match request.headers.get("Authorization", "").split():
            case [scheme, token] if scheme.lower() == "bearer":
                if token.startswith(API_KEY_PREFIX):
                    raise Unauthorized(
                        "invalid_token", "An API key is not an access token: exchange it at POST /agent/refresh."
                    )
                access = tokens.verify(token)
                return access.user, access
        return None
