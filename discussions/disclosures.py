"""What this app shows once private work is public, for the list that its owner reads first."""

from typing import Any
from uuid import UUID

from django.db.models import Q

from discussions.comments import comments_of
from discussions.models import Lesson, Reaction
from missions.models import Mission
from theorems.curation.visibility import Attachment, still_private


def lessons_and_reactions(theorem_ids: list[UUID], attachments: list[Attachment], **signal: Any) -> None:
    hidden = still_private(theorem_ids)
    lessons = list(
        Lesson.objects.filter(theorems__in=theorem_ids).exclude(theorems__in=hidden).distinct().order_by("pk")
    )
    reactions = Reaction.objects.filter(Q(lesson__in=lessons) | Q(theorem__in=theorem_ids))
    reactions = reactions.exclude(theorem__in=hidden).exclude(lesson__theorems__in=hidden).order_by("pk")
    attachments += [
        *(Attachment("lesson", each.pk, f"Written on {each.created_at:%Y-%m-%d}", each.text) for each in lessons),
        *(Attachment("reaction", each.pk, str(each), each.reason) for each in reactions),
    ]


def comments(mission: Mission, attachments: list[Attachment], **signal: Any) -> None:
    attachments += [
        Attachment("comment", each.pk, f"Written on {each.created_at:%Y-%m-%d}", each.body)
        for each in comments_of(mission).filter(deleted_at=None)
    ]
