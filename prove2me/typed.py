"""What a person entered into a form, to show it again when the form cannot be saved."""

from django.http import HttpRequest

TOKEN = "csrfmiddlewaretoken"  # noqa: S105
# Our pages fill these in themselves.
UNTYPED = {"digest", "seen", "held", "vote_value", "decision"}

Fields = list[tuple[str, str]]


def is_form(request: HttpRequest) -> bool:
    """Whether a browser sends one of the forms of the pages or the admin."""
    return request.method == "POST" and not request.path.startswith("/api/") and TOKEN in request.POST


def fields_of(request: HttpRequest) -> Fields:
    """All but its secrets."""
    sent = request.POST.lists() if is_form(request) else ()
    return [(name, value) for name, values in sent if name not in (TOKEN, "password") for value in values]


def texts(fields: Fields) -> list[str]:
    return [value for name, value in fields if value.strip() and name not in UNTYPED]
