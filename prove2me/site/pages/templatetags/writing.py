from typing import Any

from django import template
from django.urls import reverse

from theorems.curation import votes
from theorems.models import Submission, Theorem

register = template.Library()


@register.filter
def words(tag: str) -> str:
    return tag.replace("_", " ")


@register.inclusion_tag("pages/parts/vote.html", takes_context=True)
def vote_on(context: template.RequestContext, target: Theorem | Submission) -> dict[str, Any]:
    """It makes a query, so it is not for the rows of a list."""
    user, kind = context["user"], str(target._meta.model_name)
    own = votes.own(user, kind, [target.pk]).first() if user.is_authenticated else None
    action = reverse(f"vote_on_{kind}", args=[target.pk])
    return {"user": user, "action": action, "count": target.vote_count, "own": own and own.value}
