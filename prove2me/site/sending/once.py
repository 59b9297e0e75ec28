"""A form acts once, however often the browser sends it.

Django masks the CSRF token anew for every page, so two requests with the same token and values are the same press of
a button. After a double click the browser drops the first reply, so the second gets a copy of it, with its cookies and
messages. That is why this stands outside the middleware that sets those. A later repeat is only led to the outcome.

A reply can hold a session's cookie or a new API key. So Redis gets it encrypted, with a key that is made from the press
itself and stored nowhere.
"""

import json
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, cast

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac
from redis import RedisError

from prove2me import redis, typed
from prove2me.database.failures import Busy
from prove2me.site.pages import failures

REPLY_KEPT = timedelta(seconds=30)
OUTCOME_KEPT = timedelta(days=7)
WAIT_SECONDS = 15
LONGEST_REQUEST_SECONDS = 60


class ActOnce:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not typed.is_form(request):
            return self.respond(request)
        uploads = [(name, file.name, file.size) for name, files in request.FILES.lists() for file in files]
        sent = [request.path, list(request.POST.lists()), uploads]
        press, cipher = _key(sent), _cipher(sent)
        # Moderators take turns at each button too, so that the slower one finds the work done.
        with _turn(_key(request.path) if request.path.startswith("/admin/") else press) as has_turn:
            reply = outcome = None
            with suppress(RedisError):
                kept = cast(list[bytes | None], redis.client().mget(f"{press}:reply", f"{press}:outcome"))
                reply, outcome = (each and cipher.decrypt(each) for each in kept)
            if reply and (copy := _copy(json.loads(reply), request)):
                return copy
            request.META |= {"form.outcome": outcome and outcome.decode(), "form.is_busy": not has_turn}
            response = self.respond(request)
            # A form that has acted says where to go next. One that was refused may be sent again.
            if "Location" in response and not outcome:
                place, record = response["Location"].encode(), json.dumps(_record(request, response)).encode()
                with suppress(RedisError):
                    redis.client().set(f"{press}:outcome", cipher.encrypt(place), ex=OUTCOME_KEPT)
                    redis.client().set(f"{press}:reply", cipher.encrypt(record), ex=REPLY_KEPT)
            return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        if outcome := request.META.get("form.outcome"):
            messages.info(request, "You had already sent this form, so nothing was done again.")
            return HttpResponseRedirect(outcome)
        return failures.refusal(request, Busy()) if request.META.get("form.is_busy") else None


def _key(*parts: object) -> str:
    return f"prove2me:form:{salted_hmac(__name__, json.dumps(parts), algorithm='sha256').hexdigest()}"


def _cipher(sent: object) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac(f"{__name__}.cipher", json.dumps(sent), algorithm="sha256").digest()))


@contextmanager
def _turn(key: str) -> Iterator[bool]:
    """False if the wait was too long. Forms keep working while Redis is away."""
    lock = redis.client().lock(key, LONGEST_REQUEST_SECONDS, sleep=0.05, blocking_timeout=WAIT_SECONDS)
    has_turn = True
    with suppress(RedisError):
        has_turn = lock.acquire()
    try:
        yield has_turn
    finally:
        with suppress(RedisError):
            lock.release()


def _browser(cookies: Mapping[str, str]) -> str:
    return _key(cookies.get(settings.SESSION_COOKIE_NAME, ""), cookies.get(settings.CSRF_COOKIE_NAME, ""))


def _record(request: HttpRequest, response: HttpResponse) -> dict[str, Any]:
    afterwards = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
    return {
        "browsers": [_browser(request.COOKIES), _browser(afterwards)],
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        "text": response.text,
    }


def _copy(reply: Mapping[str, Any], request: HttpRequest) -> HttpResponse | None:
    """Only for the browser that it was meant for, whether or not the first reply's cookies have reached that."""
    if _browser(request.COOKIES) not in reply["browsers"]:
        return None
    headers = reply["headers"]
    response = HttpResponseRedirect(headers["Location"], content=reply["text"], status=reply["status"], headers=headers)
    for cookie in reply["cookies"]:
        response.cookies.load(cookie)
    return response
