"""A mission's discussion. It is as visible as the mission."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_filters import BooleanFilter

from discussions import references
from discussions.models import Comment, Reference
from discussions.models.comments import TAGS
from missions.access import visible_missions
from missions.locks import lock_mission
from missions.models import Mission
from prove2me.accounts.models import User
from prove2me.accounts.moderation import require_say_over
from prove2me.accounts.roles import require_moderator
from prove2me.api.filters import ChoicesFilter, FilterSet
from prove2me.errors import Forbidden, Invalid
from prove2me.lookups import get_by_id, reread


def visible_comments(reader: User | None) -> QuerySet[Comment]:
    return Comment.objects.filter(mission__in=visible_missions(reader), deleted_at=None).select_related("author")


def access_comment(reader: User | None, mission_id: UUID, comment_id: UUID) -> Comment:
    return get_by_id(visible_comments(reader).filter(mission=mission_id), comment_id)


def comments_of(mission: Mission) -> QuerySet[Comment]:
    """Newest first, and the deleted ones too."""
    return mission.comments.select_related("author").order_by("-created_at")


class CommentFilter(FilterSet):
    tag = ChoicesFilter("tags", "overlap", choices=[(tag, tag) for tag in TAGS])
    include_deleted = BooleanFilter(method="with_deleted", initial=False)

    def with_deleted(self, comments: QuerySet[Comment], key: str, is_included: bool) -> QuerySet[Comment]:
        return comments if is_included else comments.filter(deleted_at=None)


@transaction.atomic
def post(
    author: User,
    mission: Mission,
    body: str,
    *,
    tags: Collection[str] = (),
    parent_id: UUID | None = None,
    is_agent: bool = False,
) -> Comment:
    lock_mission(mission)
    if parent_id and not mission.comments.filter(pk=parent_id).exists():
        raise Invalid("unknown_parent", "parent_comment_id must be the id of a comment on this mission.")
    comment = mission.comments.create(
        author=author, body=body, tags=list(dict.fromkeys(tags)), parent_id=parent_id, is_agent=is_agent
    )
    references.record(comment)
    return comment


@transaction.atomic
def post_once(
    author: User, mission: Mission, body: str, *, tags: Collection[str] = (), parent_id: UUID | None = None
) -> Comment:
    """`post`, unless this is the author's newest comment again: after Back, a browser refills the form that it sent."""
    lock_mission(mission)
    newest = comments_of(mission).filter(author=author).first()
    if newest and (newest.body, set(newest.tags), newest.parent_id) == (body, set(tags), parent_id):
        return newest
    return post(author, mission, body, tags=tags, parent_id=parent_id)


@transaction.atomic
def edit(
    editor: User,
    comment: Comment,
    *,
    body: str | None = None,
    tags: Collection[str] | None = None,
    is_agent: bool = False,
) -> None:
    require_author(editor, comment)
    _lock(comment)
    if body is not None:
        comment.body = body
        references.record(comment)
    if tags is not None:
        comment.tags = list(dict.fromkeys(tags))
    comment.is_agent, comment.updated_at = comment.is_agent or is_agent, timezone.now()
    comment.save()


@transaction.atomic
def delete(editor: User, comment: Comment) -> None:
    require_author(editor, comment)
    _erase(comment)


@transaction.atomic
def take_down(moderator: User, comment: Comment) -> None:
    """For spam or a leaked secret. The admin logs the reason."""
    require_moderator(moderator)
    _erase(access_comment(moderator, comment.mission_id, comment.pk))


@transaction.atomic
def take_down_all(moderator: User, author: User) -> None:
    """All of a spammer's comments on public missions."""
    require_say_over(moderator, author)
    public = Comment.objects.filter(author=author, mission__is_private=False)
    public.filter(deleted_at=None).update(body="", deleted_at=timezone.now())
    Reference.objects.filter(comment__in=public).delete()


def _erase(comment: Comment) -> None:
    _lock(comment)
    comment.body, comment.deleted_at = "", timezone.now()
    comment.save()
    comment.references.all().delete()


def require_author(editor: User, comment: Comment) -> None:
    if editor.pk != comment.author_id:
        raise Forbidden("not_author", "Only its author may change or delete a comment: reply to it instead.")


def _lock(comment: Comment) -> None:
    """Or an edit could bring back the text of a comment that has just been taken down."""
    reread(comment, Comment.objects.filter(deleted_at=None).select_for_update(no_key=True))
