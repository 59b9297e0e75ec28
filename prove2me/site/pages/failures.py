"""Refusals as a person sees them. Whoever is not a browser gets the API's form."""

from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from prove2me import typed
from prove2me.api import failures as api
from prove2me.errors import ApiError, NotFound
from prove2me.site.pages.held import Held

# By code, where the API's sentence speaks of routes and keys.
WORDINGS = {
    "not_found": "There is nothing at this address, or it is private to someone else.",
    "invalid_credentials": "Wrong email or password, or the account is unconfirmed or suspended.",
    "invalid_code": "The code is wrong or has expired. Use the newest one, or ask for another.",
    "password_needed": "This address was registered with more than one password. Enter the one that it should have.",
    "no_goal": "The proposal needs a goal that is a theorem. Ask your agent to set one.",
    "no_field": "The proposal needs a field of mathematics. Ask your agent to set one.",
    "publishing": "The drafts are being published. Wait until that is done.",
}


def wording(error: ApiError) -> str:
    return WORDINGS.get(error.code, error.message)


def refusal(request: HttpRequest, error: ApiError) -> HttpResponse:
    context = {"heading": HTTPStatus(error.status).phrase.capitalize(), "reason": wording(error), "code": error.code}
    return render(request, "pages/refusal.html", context | _typed(request), status=error.status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, NotFound()) if _is_person(request) else api.not_found(request, exception)


def forged(request: HttpRequest, reason: str = "") -> HttpResponse:
    if not _is_person(request):
        # Most likely a client that left /api/v1 out of POST /login.
        return api.not_found(request, NotFound())
    # Another site must not get its form before the user, one click from being sent.
    ours = [f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]
    if typed.is_form(request) and request.headers.get("Origin") in ours:
        return Held.of(request).offer(request, 403)
    context = {"heading": "Forbidden", "reason": "This form did not come from this site, so nothing was done."}
    return render(request, "pages/refusal.html", context, status=403)


def server_error(request: HttpRequest) -> HttpResponse:
    if not _is_person(request):
        return api.server_error(request)
    # Without the request, since finding out who is logged in needs the database.
    context = {"heading": "Something went wrong", "reason": "The server failed and has logged why. Try again shortly."}
    return HttpResponse(render_to_string("pages/refusal.html", context | _typed(request)), status=500)


def _typed(request: HttpRequest) -> dict[str, object]:
    return {"texts": typed.texts(typed.fields_of(request))}


def _is_person(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/")
