import ipaddress
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.accounts import credentials, licensing, profiles, registration
from prove2me.accounts.api import schemas
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.permissions import HumanOnly
from prove2me.api.views import ApiView, PublicView

MAIL_SENT = {
    "message": "Check your mail for a 6-digit code, and send it to POST /confirm-email. "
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
    @operation(
        "Register. A 6-digit code is mailed to the address.",
        body=schemas.RegisterBody,
        reply=schemas.MessageReply,
        status=201,
    )
    def post(self, request: Request) -> Response:
        body = self.body(schemas.RegisterBody)
        email, password = body.pop("email"), body.pop("password")
        registration.register(email, password, profile=body, client=client_of(request))
        return self.reply(schemas.MessageReply, MAIL_SENT, status=201)


class ConfirmView(PublicView):
    @operation(
        "Confirm an address with its newest code, within an hour.", body=schemas.ConfirmBody, reply=schemas.MessageReply
    )
    def post(self, request: Request) -> Response:
        registration.confirm(**self.body(schemas.ConfirmBody), client=client_of(request))
        return self.reply(schemas.MessageReply, {"message": "The address is confirmed: log in with POST /login."})


class ResendView(PublicView):
    @operation("Mail another code, at most once a minute.", body=schemas.EmailBody, reply=schemas.MessageReply)
    def post(self, request: Request) -> Response:
        registration.resend_code(**self.body(schemas.EmailBody), client=client_of(request))
        return self.reply(schemas.MessageReply, MAIL_SENT)


class LoginView(PublicView):
    @operation("Log in as a person. The access token lasts an hour.", body=schemas.LoginBody, reply=schemas.LoginReply)
    def post(self, request: Request) -> Response:
        login = credentials.log_in(**self.body(schemas.LoginBody), client=client_of(request))
        return self.reply(schemas.LoginReply, login)


class RefreshView(PublicView):
    @operation("Spend a refresh token for a new pair of tokens.", body=schemas.RefreshBody, reply=schemas.LoginReply)
    def post(self, request: Request) -> Response:
        return self.reply(schemas.LoginReply, credentials.refresh(**self.body(schemas.RefreshBody)))


class NewApiKeyView(ApiView):
    # Or a leaked key could outlive its revocation by making others.
    permission_classes = [HumanOnly]

    @operation("Create an API key that lasts 30 days. It is shown only now.", reply=schemas.NewApiKeyReply, status=201)
    def post(self, request: Request) -> Response:
        return self.reply(schemas.NewApiKeyReply, credentials.create_api_key(self.user), status=201)


class ApiKeysView(ApiView):
    paging = Paging("api_keys", default=100, maximum=100)

    @operation("List your API keys.", page=paging.of(schemas.ApiKeyReply))
    def get(self, request: Request) -> Response:
        return self.page(self.paging, schemas.ApiKeyReply, credentials.api_keys(self.user))


class ApiKeyView(ApiView):
    @operation("Revoke a key, and with it its tokens.")
    def delete(self, request: Request, key_id: UUID) -> Response:
        credentials.revoke_api_key(self.user, key_id)
        return Response(status=204)


class AgentRefreshView(PublicView):
    @operation(
        "Exchange an API key for an agent token that lasts an hour.",
        body=schemas.AgentRefreshBody,
        reply=schemas.AgentTokenReply,
    )
    def post(self, request: Request) -> Response:
        token = credentials.exchange_api_key(self.body(schemas.AgentRefreshBody)["api_key"])
        return self.reply(schemas.AgentTokenReply, token)


class MeView(ApiView):
    @operation("Read your own account.", reply=schemas.MeReply)
    def get(self, request: Request) -> Response:
        return self.reply(schemas.MeReply, self.user)

    @operation("Change your profile.", body=schemas.Profile, reply=schemas.MeReply)
    def patch(self, request: Request) -> Response:
        profiles.update_profile(self.user, self.body(schemas.Profile))
        return self.reply(schemas.MeReply, self.user)


class MyAvatarView(ApiView):
    @operation(
        "Upload a square PNG, JPEG or WebP of up to 256 KB, as a form.",
        body=schemas.AvatarForm,
        reply=schemas.AvatarReply,
    )
    def post(self, request: Request) -> Response:
        profiles.set_avatar(self.user, self.body(schemas.AvatarForm)["file"].read())
        return self.reply(schemas.AvatarReply, self.user)

    @operation("Remove your picture.")
    def delete(self, request: Request) -> Response:
        profiles.remove_avatar(self.user)
        return Response(status=204)


class AvatarView(PublicView):
    @operation("Fetch a picture.", files=sorted(set(profiles.CONTENT_TYPES.values())))
    def get(self, request: Request, avatar_id: UUID) -> HttpResponse:
        avatar = profiles.access_avatar(avatar_id)
        headers = {"Cache-Control": "public, max-age=31536000, immutable"}
        return HttpResponse(avatar.content, content_type=avatar.content_type, headers=headers)


class LicensingView(ApiView):
    @operation("See whether there are licensing terms to accept.", reply=schemas.LicensingReply)
    def get(self, request: Request) -> Response:
        return self.reply(schemas.LicensingReply, self.user)

    @operation(
        "Accept the terms in force. 409 for another version.",
        body=schemas.AcceptTermsBody,
        reply=schemas.LicensingReply,
    )
    def post(self, request: Request) -> Response:
        licensing.accept_terms(self.user, self.body(schemas.AcceptTermsBody)["terms_version"])
        return self.reply(schemas.LicensingReply, self.user)
