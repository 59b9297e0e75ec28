from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from prove2me.accounts import moderation
from prove2me.accounts.models import User
from prove2me.accounts.moderation import has_say_over
from prove2me.moderation.actions import AUTHOR_COLUMNS, ModeratorAction, Values
from prove2me.moderation.records import Records, list_link, moderator_of, prose_field, site_page


def _may_suspend(moderator: User, account: User) -> bool:
    return account != moderator and has_say_over(moderator, account)


@admin.register(User)
class AccountAdmin(Records[User]):
    """Shows the public profile alone."""

    list_display = ("username", "id", "is_active", "trust", "created_at")
    list_filter = ("is_active",)
    fields = (*list_display, "role", "picture", "about", "affiliation", "location", "social_links", "work")
    id_columns = ("pk",)
    ordering = ("-created_at",)
    search_fields = ("^username",)
    search_help_text = "An id, or the start of a username. Admins can also give a whole email address."
    view_on_site = site_page("profile")

    about = prose_field("About", "bio")

    def find(self, request: HttpRequest, rows: QuerySet[User], words: str) -> QuerySet[User]:
        if "@" in words and moderator_of(request).is_admin:
            return rows.filter(pk__in=User.objects.with_email(words.strip()))
        return super().find(request, rows, words)

    def role(self, account: User) -> str:
        return "admin" if account.is_admin else "moderator" if account.is_moderator else "member"

    def picture(self, account: User) -> str:
        return (
            format_html('<img src="/api/v1/avatars/{}" alt="" width="96">', account.avatar_id)
            if account.avatar_id
            else ""
        )

    def work(self, account: User) -> str:
        lists = [
            list_link(str(model._meta.verbose_name_plural), model, account.pk)
            for model, records in self.admin_site._registry.items()
            if {"user", *AUTHOR_COLUMNS} & set(getattr(records, "id_columns", ()))
        ]
        return format_html_join(" · ", "{}", ([each] for each in lists))

    @ModeratorAction("Suspend", when=lambda account: account.is_active, allowed=_may_suspend)
    def suspend(self, moderator: User, account: User, values: Values) -> None:
        """The account can no longer log in, its keys end, and its profile is hidden. Its theorems and proofs stay."""
        moderation.set_suspended(moderator, account, suspended=True)

    @ModeratorAction("Reinstate", when=lambda account: not account.is_active, allowed=has_say_over)
    def reinstate(self, moderator: User, account: User, values: Values) -> None:
        """The account can log in again. Its earlier keys stay void."""
        moderation.set_suspended(moderator, account, suspended=False)

    @ModeratorAction("Take down the avatar", when=lambda account: account.avatar_id, allowed=has_say_over)
    def take_down_avatar(self, moderator: User, account: User, values: Values) -> None:
        """The picture is deleted for good."""
        moderation.take_down_avatar(moderator, account)

    @ModeratorAction("Take down the profile's text", allowed=has_say_over)
    def take_down_profile(self, moderator: User, account: User, values: Values) -> None:
        """Its bio, affiliation, location and links are erased for good."""
        moderation.take_down_profile(moderator, account)

    @ModeratorAction("Take down the username", allowed=has_say_over)
    def take_down_username(self, moderator: User, account: User, values: Values) -> None:
        """The account is named after its id until it chooses another name."""
        moderation.take_down_username(moderator, account)

    @ModeratorAction("Make moderator", when=lambda account: not account.is_moderator, admin_only=True)
    def appoint(self, moderator: User, account: User, values: Values) -> None:
        """The account gets every power that is not reserved for admins."""
        moderation.set_moderator(moderator, account, appointed=True)

    @ModeratorAction(
        "Dismiss as moderator", when=lambda account: account.is_moderator and not account.is_admin, admin_only=True
    )
    def dismiss(self, moderator: User, account: User, values: Values) -> None:
        """The account becomes an ordinary member. Its reviews and audits stay."""
        moderation.set_moderator(moderator, account, appointed=False)
