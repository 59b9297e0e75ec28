"""A mission's comments: reading, posting, replying, editing and deleting."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from discussions import comments
from discussions.api.comments import CommentPatch
from discussions.models import Comment
from discussions.models.comments import TAGS
from prove2me.moderation.actions import Prose
from prove2me.site.pages.filters import words
from prove2me.site.pages.missions import MissionForm
from prove2me.site.pages.views import Action, PersonalPage

TAG_CHOICES = [(tag, words(tag)) for tag in TAGS]


class CommentForm(forms.Form):
    body_md = Prose(label="Comment", help_text="Markdown, with formulas between $ signs.", strip=False)
    tags = forms.MultipleChoiceField(choices=TAG_CHOICES, required=False, widget=forms.CheckboxSelectMultiple)


class DiscussionPage(MissionForm):
    template, form, schema = "mission/discussion", CommentForm, CommentPatch

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        tag = self.request.GET.get("tag", "")
        found = comments.CommentFilter({"tag": tag} if tag in TAGS else {}, comments.comments_of(self.mission)).qs
        shown = self.paged(found.select_related("parent__author"))
        return self.show(form=form, status=status, comments=shown, tag=tag if tag in TAGS else "")

    def submit(self, **values: Any) -> HttpResponse:
        comment = comments.post_once(self.user, self.mission, **values)
        return redirect(f"{reverse('discussion', args=[self.mission.pk])}#comment-{comment.pk}")


class AboutComment(MissionForm):
    form, schema = CommentForm, CommentPatch

    @cached_property
    def comment(self) -> Comment:
        return comments.access_comment(self.reader, self.kwargs["mission_id"], self.kwargs["comment_id"])


class CommentPage(AboutComment):
    """A comment's lasting address. It shows the replies, and takes a new one."""

    template = "mission/comment"

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        form["body_md"].label = "Reply"
        replies = comments.comments_of(self.mission).filter(parent=self.comment, deleted_at=None)
        return self.show(form=form, status=status, comment=self.comment, replies=self.paged(replies))

    def submit(self, **values: Any) -> HttpResponse:
        reply = comments.post_once(self.user, self.mission, parent_id=self.comment.pk, **values)
        return redirect(f"{self.comment.get_absolute_url()}#comment-{reply.pk}")


class EditCommentPage(PersonalPage, AboutComment):
    template = "mission/edit_comment"

    def initial(self) -> dict[str, Any]:
        return {"body_md": self.comment.body, "tags": self.comment.tags}

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        comments.require_author(self.user, self.comment)
        return self.show(form=form, status=status, comment=self.comment)

    def submit(self, **values: Any) -> HttpResponse:
        comments.edit(self.user, self.comment, body=values["body"], tags=values.get("tags", []))
        return self.done("The comment is saved.", self.comment.get_absolute_url())


class DeleteComment(Action):
    stands_on = ("discussion", "mission_id")

    def act(self, mission_id: UUID, comment_id: UUID) -> HttpResponse:
        comments.delete(self.user, comments.access_comment(self.user, mission_id, comment_id))
        return self.done("The comment is deleted. Replies to it stay.")
