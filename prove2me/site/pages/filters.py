"""The pages' own filters and tags. As with `prove2me.filters`, templates need not load them."""

import re
from typing import Any
from urllib.parse import urlencode

from django import template
from django.core.paginator import Page
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from prove2me.accounts.models import User
from prove2me.teams.models import Member
from theorems.curation.votes import own
from theorems.models import Submission, Theorem

register = template.Library()

ENTRANCE = ("/login", "/logout", "/register", "/confirm", "/reset-password")
VERDICTS = {
    "PENDING": "Pending",
    "ACCEPTED": "Accepted",
    "SKETCH_ACCEPTED": "Sketch accepted",
    "CE": "Compile error",
    "SORRY": "Uses sorry",
    "WA": "Wrong answer",
    "FAILED": "Failed",
    "ERROR": "No verdict",
}
TONES = {
    "good": {"Proved", "ACCEPTED", "Reviewed", "Published", "Confirmed", "Approved", "Live"},
    "ready": {"Ready"},
    "open": {"Open", "SKETCH_ACCEPTED", "In review", "Active", "Invited"},
    "bad": {"Disproved", "CE", "SORRY", "WA", "FAILED", "Changes requested", "Flagged", "Dead sketch", "Refused"},
    "wait": {"PENDING", "ERROR", "Publishing", "Unconfirmed", "Deprecated", "Outdated"},
}


@register.filter
def verdict(status: str) -> str:
    return VERDICTS.get(status, status)


@register.filter
def tone(status: str) -> str:
    """The style sheet's class for the colour of any kind of status."""
    return next((name for name, statuses in TONES.items() if status in statuses), "plain")


@register.filter
def badge(status: str) -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone(status), verdict(status))


@register.filter
def status(subject: Theorem | Submission) -> SafeString:
    """The one way to show how a theorem, a definition or a submission stands. A sketch needs `mark_dead` first."""
    shown = badge(subject.shown_status)
    if subject.deprecated_at and subject.shown_status != "Deprecated":
        return format_html('<span class="badges">{} {}</span>', shown, badge("Deprecated"))
    return shown


@register.filter
def votes(balance: int) -> str:
    return f"{abs(balance)} {'down' * (balance < 0)}vote{'s' * (abs(balance) != 1)}"


@register.filter
def with_line_links(message: str, lines: list[Any] | None) -> SafeString:
    """Links each "line 12" to that line of parts/listing.html, if it has one."""

    def link(found: re.Match[str]) -> str:
        return f'<a href="#L{found[1]}">{found[0]}</a>' if int(found[1]) <= len(lines or []) else found[0]

    return mark_safe(re.sub(r"\bline ([1-9][0-9]{0,6})\b", link, escape(message)))  # noqa: S308


@register.simple_tag(takes_context=True)
def turn_to(context: template.RequestContext, pager: Page[Any], number: int) -> str:
    """The link to another page of one list. The page's other lists stay where they are."""
    query, key = context.request.GET.copy(), getattr(pager, "key", "page")
    query[key] = str(number)
    query.pop("wait", None)  # which pages.js added to fetch this page
    return f"?{query.urlencode()}" + ("" if key == "page" else f"#{key}")


@register.filter
def way_back(request: HttpRequest | None) -> str:
    """The query with which the login page leads back to this page. The pages of the entrance are not worth that."""
    if not request or request.path.startswith(ENTRANCE):
        return ""
    return f"?{urlencode({'next': request.get_full_path()}, safe='/')}"


@register.filter
def is_invited(user: object) -> bool:
    return isinstance(user, User) and Member.objects.filter(user=user, joined=False).exists()


@register.filter
def proof_noun(proof_type: str) -> str:
    return "Disproof" if proof_type == "disprove" else "Proof"


@register.filter
def words(tag: str) -> str:
    return tag.replace("_", " ")


@register.inclusion_tag("pages/parts/vote.html", takes_context=True)
def vote_on(context: template.RequestContext, target: Theorem | Submission) -> dict[str, Any]:
    """It makes a query, so it is not for the rows of a list."""
    user, kind = context["user"], str(target._meta.model_name)
    vote = own(user, kind, [target.pk]).first() if user.is_authenticated else None
    action = reverse(f"vote_on_{kind}", args=[target.pk])
    return {"user": user, "action": action, "count": target.vote_count, "own": vote and vote.value}
