"""Fills the texts in with this server's facts, and serves them singly or as one zip."""

import io
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.template import Context, Engine
from django.views.decorators.http import require_safe

from missions.campaigning import HOLE
from prove2me.site.skills import routes
from theorems.environments import judges
from theorems.models import Environment

TEXTS = Path(__file__).with_name("texts")
# Its files are served straight under /skill, and any other skill's under that skill's name.
MAIN = "prove2me"


@cache
def files() -> dict[str, Path]:
    """By their paths in the zip."""
    found = sorted(path for path in TEXTS.rglob("*") if path.suffix in {".md", ".lean", ".py"})
    return {str(path.relative_to(TEXTS)): path for path in found}


def facts() -> dict[str, Any]:
    return {
        "site": settings.PUBLIC_URL,
        "api": f"{settings.PUBLIC_URL}/api/v1",
        "version": settings.API_VERSION,
        "environments": list(Environment.objects.defer("roots").order_by("-is_default", "-created_at")),
        "limits": judges.limits(),
        "max_body_bytes": settings.MAX_BODY_BYTES,
        "max_checks": settings.MAX_PENDING_CHECKS,
        "max_claims": settings.MAX_CLAIMS,
        "max_jobs": settings.MAX_UNFINISHED_JOBS,
        "max_submissions": settings.MAX_PENDING_SUBMISSIONS,
        "rates": settings.RATE_LIMITS,
        "registration": settings.REGISTRATION,
        "routes": routes.by_topic(),
        "hole": HOLE,
    }


def filled(path: Path, known: dict[str, Any]) -> str:
    text = path.read_text("utf-8")
    return Engine().from_string(text).render(Context(known, autoescape=False)) if path.suffix == ".md" else text


@require_safe
def document(request: HttpRequest, name: str) -> HttpResponse:
    path = files().get(f"{MAIN}/{name}") or files().get(name)
    if path is None:
        raise Http404
    # Browsers would download text/markdown, and not show it.
    return HttpResponse(filled(path, facts()), "text/plain; charset=utf-8")


@require_safe
def archive(request: HttpRequest) -> HttpResponse:
    content, known = io.BytesIO(), facts()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, path in files().items():
            zipped.writestr(name, filled(path, known))
    return HttpResponse(content.getvalue(), "application/zip")
