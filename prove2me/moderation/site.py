from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import URLPattern, URLResolver, reverse

from prove2me.api.parsers import refuse_unstorable
from prove2me.errors import Invalid

# Accounts have their own pages for these, with rate limits and rules for passwords.
UNUSED_PAGES = {"password_change", "password_change_done", "autocomplete", "view_on_site"}


class ModerationSite(admin.AdminSite):
    site_header = site_title = "Prove2Me moderation"
    index_title = "What to moderate"
    index_template = "moderation/index.html"
    # Lean names and code need the width.
    enable_nav_sidebar = False
    empty_value_display = "–"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and request.user.is_moderator

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        """Forms check what is posted to them. Nothing else checks an address before PostgreSQL gets it."""

        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            try:
                refuse_unstorable([kwargs, *request.GET.lists()], "The address")
            except Invalid as error:
                return HttpResponseBadRequest(error.message, "text/plain")
            return view(request, *args, **kwargs)

        return super().admin_view(checked, cacheable)

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if request.user.is_authenticated and not self.has_permission(request):
            return HttpResponse("These pages are for moderators: ask this server's admin.", "text/plain", status=403)
        return redirect_to_login(request.GET.get("next", reverse("admin:index")))

    def get_urls(self) -> list[URLResolver | URLPattern]:
        return [each for each in super().get_urls() if getattr(each, "name", None) not in UNUSED_PAGES]
