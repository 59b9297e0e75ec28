import ipaddress
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.accounts import credentials, licensing, profiles, registration
from prove2me.accounts.api import schemas
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.permissions import HumanOnly
from prove2me.api.views import ApiView, PublicView

MAIL_SENT = {
    "message": "Check your email for a 6-digit code, and send it to POST /confirm-email. "
    "A server without mail settings writes the code to its log."
}


def client_of(request: HttpRequest | Request) -> str:
    """Whom the rate limits count: an IPv4 address, or the /64 network that one IPv6 subscriber has."""
    text: str = request.META.get("REMOTE_ADDR", "")
    try:
        address = ipaddress.IPv6Address(text)
    except ValueError:
        return text
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


class RegisterView(PublicView):
    @operation("Register. A 6-digit code is emailed to the address.", reply=schemas.MessageReply, status=201)
    def post(self, body: schemas.RegisterBody) -> Response:
        registration.register(**body, client=client_of(self.request))
        return self.reply(MAIL_SENT)


class ConfirmView(PublicView):
    @operation("Confirm an address with its newest code, within an hour.", reply=schemas.MessageReply)
    def post(self, body: schemas.ConfirmBody) -> Response:
        registration.confirm(**body, client=client_of(self.request))
        return self.reply({"message": "The address is confirmed: log in with POST /login."})


class ResendView(PublicView):
    @operation("Email another code, at most once a minute.", reply=schemas.MessageReply)
    def post(self, body: schemas.EmailBody) -> Response:
        registration.resend_code(**body, client=client_of(self.request))
        return self.reply(MAIL_SENT)


class LoginView(PublicView):
    @operation("Log in as a person. The access token lasts an hour.", reply=schemas.LoginReply)
    def post(self, body: schemas.LoginBody) -> Response:
        login = credentials.log_in(**body, client=client_of(self.request))
        return self.reply(login)


class RefreshView(PublicView):
    @operation("Exchange a refresh token for a new pair of tokens. It works once.", reply=schemas.LoginReply)
    def post(self, body: schemas.RefreshBody) -> Response:
        return self.reply(credentials.refresh(**body))


class NewApiKeyView(ApiView):
    # Or a leaked key could outlive its revocation by making others.
    permission_classes = [HumanOnly]

    @operation("Create an API key that lasts 30 days. It is shown only now.", reply=schemas.NewApiKeyReply, status=201)
    def post(self) -> Response:
        return self.reply(credentials.create_api_key(self.user))


class ApiKeysView(ApiView):
    pagination_class = paging("api_keys", 100, 100)

    @operation("List your API keys.", page=schemas.ApiKeyReply)
    def get(self) -> Response:
        return self.page(credentials.api_keys(self.user))


class ApiKeyView(ApiView):
    @operation("Revoke a key, and with it its tokens.")
    def delete(self, key_id: UUID) -> None:
        credentials.revoke_api_key(self.user, key_id)


class AgentRefreshView(PublicView):
    @operation("Exchange an API key for an agent token that lasts an hour.", reply=schemas.AgentTokenReply)
    def post(self, body: schemas.AgentRefreshBody) -> Response:
        token = credentials.exchange_api_key(body["api_key"])
        return self.reply(token)


class MeView(ApiView):
    @operation("Read your own account.", reply=schemas.MeReply)
    def get(self) -> Response:
        return self.reply(self.user)

    @operation("Change your profile.", reply=schemas.MeReply)
    def patch(self, body: schemas.Profile) -> Response:
        profiles.update_profile(self.user, body)
        return self.reply(self.user)


class MyAvatarView(ApiView):
    @operation("Upload a square PNG, JPEG or WebP of up to 256 KB, as a form.", reply=schemas.AvatarReply)
    def post(self, body: schemas.AvatarForm) -> Response:
        profiles.set_avatar(self.user, body["file"].read())
        return self.reply(self.user)

    @operation("Remove your picture.")
    def delete(self) -> None:
        profiles.remove_avatar(self.user)


class AvatarView(PublicView):
    @operation("Fetch a picture.", files=sorted(set(profiles.CONTENT_TYPES.values())))
    def get(self, avatar_id: UUID) -> HttpResponse:
        avatar = profiles.access_avatar(avatar_id)
        headers = {"Cache-Control": "public, max-age=31536000, immutable"}
        return HttpResponse(avatar.content, content_type=avatar.content_type, headers=headers)


class LicensingView(ApiView):
    @operation("See whether there are licensing terms to accept.", reply=schemas.LicensingReply)
    def get(self) -> Response:
        return self.reply(self.user)

    @operation("Accept the terms in force. 409 for another version.", reply=schemas.LicensingReply)
    def post(self, body: schemas.AcceptTermsBody) -> Response:
        licensing.accept_terms(self.user, body["terms_version"])
        return self.reply(self.user)
