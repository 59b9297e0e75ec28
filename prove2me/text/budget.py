"""How much text one page may typeset. Past that, texts are shown as they were typed, so nothing is left out."""

from collections.abc import Callable
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

CHARACTERS_PER_PAGE = 500_000

_spent: ContextVar[int] = ContextVar("spent", default=0)


def afford(text: str) -> bool:
    """Charge the text to the current page, if there is room for it."""
    spent = _spent.get() + len(text)
    if spent <= CHARACTERS_PER_PAGE:
        _spent.set(spent)
    return spent <= CHARACTERS_PER_PAGE


def per_request(handler: Handler) -> Handler:
    def budgeted(request: HttpRequest) -> HttpResponse:
        token = _spent.set(0)
        try:
            return handler(request)
        finally:
            _spent.reset(token)

    return budgeted
