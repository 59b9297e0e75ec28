from django.contrib import admin
from django.utils.text import Truncator

from discussions import comments
from discussions.memory.lessons import credit, finding, writing
from discussions.models import Comment, Lesson, LessonVersion, Reaction
from prove2me.accounts.models import User
from prove2me.moderation.actions import ModeratorAction, Values, has_say_over_author
from prove2me.moderation.records import Records, Table


@admin.register(Comment)
class CommentAdmin(Records[Comment]):
    rows = Comment.objects.filter(mission__is_private=False, deleted_at=None).order_by("-created_at")
    list_display = ("created_at", "mission", "author", "opening")
    fields = ("created_at", "mission", "author", "is_agent", "tags", "body")
    id_columns = ("pk", "mission", "author")
    search_fields = ("body",)
    search_help_text = "The id of a comment, its mission or its author; or part of its text, which reads every comment."

    def view_on_site(self, comment: Comment) -> str:
        return comment.get_absolute_url()

    def opening(self, comment: Comment) -> str:
        return Truncator(comment.body).chars(120)

    @ModeratorAction("Take down")
    def take_down(self, moderator: User, comment: Comment, values: Values) -> None:
        """Its text is erased for good. Replies to it stay."""
        comments.take_down(moderator, comment)

    @ModeratorAction("Take down all comments by this author", allowed=has_say_over_author)
    def take_down_all(self, moderator: User, comment: Comment, values: Values) -> None:
        """Every comment of theirs on a public mission is erased for good. Suspend the account to stop new ones."""
        comments.take_down_all(moderator, comment.author)


class Versions(Table):
    model = LessonVersion
    rows = finding.visible_versions(None)
    fields = ("text", "is_withdrawn", "reason", "editor", "created_at")


class Reactions(Table):
    model = Reaction
    rows = finding.visible_reactions(None)
    fields = ("value", "reason", "account", "created_at")


@admin.register(Lesson)
class LessonAdmin(Records[Lesson]):
    rows = finding.visible_lessons(None).select_related("withdrawn_by").order_by("-created_at")
    list_display = ("created_at", "author", "text", "withdrawn_by")
    fields = (*list_display, "score", "roles", "theorems")
    id_columns = ("pk", "author")
    inlines = (Versions, Reactions)
    search_fields = ("text",)
    search_help_text = "Part of its text, or the id of a lesson or of its author."

    def score(self, lesson: Lesson) -> str:
        standing = credit.standings([lesson.pk])[lesson.pk]
        return f"{standing.score}, retired" if standing.is_retired else str(standing.score)

    @ModeratorAction("Withdraw", when=lambda lesson: lesson.withdrawn_by_id in (None, lesson.author_id))
    def withdraw(self, moderator: User, lesson: Lesson, values: Values) -> None:
        """It leaves briefs and stays readable, with your reason among its versions."""
        writing.edit(moderator, lesson, withdrawn=True, reason=values["reason"])

    @ModeratorAction("Restore", when=lambda lesson: lesson.is_withdrawn)
    def restore(self, moderator: User, lesson: Lesson, values: Values) -> None:
        """It is no longer withdrawn. Your reason shows among its versions."""
        writing.edit(moderator, lesson, withdrawn=False, reason=values["reason"])

    @ModeratorAction("Take down")
    def take_down(self, moderator: User, lesson: Lesson, values: Values) -> None:
        """It is withdrawn, and its text, its earlier versions and the reasons of its reactions are erased for good."""
        writing.take_down(moderator, lesson)
