from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth import admin as _registers_groups  # noqa: F401
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from prove2me.moderation.records import Records, link

admin.site.unregister(Group)


@admin.register(LogEntry)
class LogAdmin(Records[LogEntry]):
    list_display = ("action_time", "moderator", "record", "author", "place", "deed")
    fields = (*list_display, "object_id")
    id_columns = ("user", "object_id", "context__author", "context__place_id")
    ordering = ("-pk",)
    search_help_text = "The id of a moderator, a record, its author or its place."

    def get_queryset(self, request: HttpRequest) -> QuerySet[LogEntry]:
        entries = super().get_queryset(request).select_related("user", "content_type", "context__author")
        return entries.prefetch_related("context__place")

    def moderator(self, entry: LogEntry) -> str:
        return link(entry.user)

    def record(self, entry: LogEntry) -> str:
        kind = entry.content_type.name.capitalize() if entry.content_type else ""
        # A record that was taken down has left only its id, and may be gone.
        if entry.object_repr == entry.object_id or not entry.get_admin_url():
            return kind
        return format_html('{} <a href="{}">{}</a>', kind, entry.get_admin_url(), entry.object_repr)

    def author(self, entry: LogEntry) -> str:
        return _linked(entry, "author")

    def place(self, entry: LogEntry) -> str:
        return _linked(entry, "place")

    @admin.display(description="Action and reason")
    def deed(self, entry: LogEntry) -> str:
        return entry.change_message


def _linked(entry: LogEntry, part: str) -> str:
    """Entries from release 0.1.0 have no context."""
    row = getattr(getattr(entry, "context", None), part, None)
    return link(row) if row else ""
