from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()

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
    "open": {"Open", "SKETCH_ACCEPTED", "In review", "Active"},
    "bad": {"Disproved", "CE", "SORRY", "WA", "FAILED", "Changes requested", "Flagged", "Dead sketch"},
    "wait": {"PENDING", "ERROR", "Publishing", "Unconfirmed", "Deprecated"},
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
def proof_noun(proof_type: str) -> str:
    return "Disproof" if proof_type == "disprove" else "Proof"
