from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth import admin as _registers_groups  # noqa: F401
from django.contrib.auth.models import Group

from prove2me.moderation.records import Records

admin.site.unregister(Group)


@admin.register(LogEntry)
class LogAdmin(Records[LogEntry]):
    list_display = ("action_time", "user", "content_type", "object_repr", "change_message")
    list_select_related = ("user", "content_type")
    fields = (*list_display, "object_id")
    id_columns = ("user", "object_id")
    ordering = ("-pk",)
    search_help_text = "The id of a moderator or of a record."
