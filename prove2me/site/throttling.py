"""The rate limit on every request of one client, for pages and the API alike. `ApiView` adds those of an account."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from prove2me.accounts import rate_limits
from prove2me.accounts.api.views import client_of
from prove2me.api import failures
from prove2me.errors import TooMany

Handler = Callable[[HttpRequest], HttpResponse]

# A flood through an untrusted proxy must not make the server look dead to whatever restarts it.
UNCOUNTED = "/api/v1/health"


def limit_clients(handler: Handler) -> Handler:
    def limited(request: HttpRequest) -> HttpResponse:
        try:
            if request.path != UNCOUNTED:
                rate_limits.throttle(requests_per_client=client_of(request))
        except TooMany as error:
            return failures.reply(error)
        return handler(request)

    return limited
