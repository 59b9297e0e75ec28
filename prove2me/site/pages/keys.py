"""API keys, which a person makes and an agent uses."""

from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone

from prove2me.accounts import credentials
from prove2me.site.pages.views import Action, PersonalPage


class KeysPage(PersonalPage):
    template = "keys"

    def get(self, request: HttpRequest, new: credentials.NewApiKey | None = None) -> HttpResponse:
        keys = self.paged(credentials.api_keys(self.user), 50)
        lifetime = credentials.API_KEY_LIFETIME
        return self.show(keys=keys, new=new, now=timezone.now(), lifetime=lifetime, address=settings.PUBLIC_URL)

    def post(self, request: HttpRequest) -> HttpResponse:
        # No redirect: the key would have to be stored to outlive it.
        response = self.get(request, credentials.create_api_key(self.user))
        response.status_code, response["Location"] = 201, reverse("keys")
        return response


class RevokeKey(Action):
    stands_on = ("keys",)

    def act(self, key_id: UUID) -> HttpResponse:
        credentials.revoke_api_key(self.user, key_id)
        return self.done("The key is revoked, and its tokens have stopped working.")
