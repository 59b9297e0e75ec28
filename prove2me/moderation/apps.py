from django.apps import AppConfig
from django.contrib.admin import apps as admin


class ModerationConfig(AppConfig):
    name = "prove2me.moderation"
    default = True


class AdminConfig(admin.AdminConfig):
    default = False
    default_site = "prove2me.moderation.site.ModerationSite"
