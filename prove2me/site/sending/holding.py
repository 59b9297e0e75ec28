"""A form that arrives after its login has ended is held in the login page, and can be sent again from there.

It travels in a hidden field, so the server stores nothing for someone who has not logged in.
"""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from prove2me import typed
from prove2me.site.pages.entrance import LoginPage
from prove2me.site.pages.held import Held

Handler = Callable[[HttpRequest], HttpResponse]


def hold_until_login(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        target = urlsplit(response.get("Location", ""))
        if not (
            typed.is_form(request) and target.query and target.path in (settings.LOGIN_URL, reverse("admin:login"))
        ):
            return response
        return LoginPage.holding(request, Held.of(request))

    return middleware
