from typing import Annotated, TypedDict
from uuid import UUID

from django.http import HttpResponse
from rest_framework import serializers

from discussions.memory.briefs import fitting, gathering
from discussions.models.lessons import ROLES
from prove2me.api.fields import ChoiceField, Ids, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem

KINDS = gathering.ORDERS["solver"]


class BriefQuery(TypedDict):
    max_tokens: Annotated[int, serializers.IntegerField(min_value=fitting.MIN_TOKENS, default=4000)]
    role: Annotated[str, ChoiceField(ROLES, default="solver")]


class QuoteReply(Schema):
    label = TextField()  # type: ignore[assignment]
    text = TextField()


class BriefItem(Schema):
    kind = ChoiceField(KINDS)
    ids = Ids()
    summary = TextField()
    quoted = QuoteReply(many=True)


class OmissionReply(Schema):
    kind = ChoiceField(KINDS)
    count = serializers.IntegerField()
    fetch = TextField()


class BriefReply(Schema):
    """`fitting` writes the reply itself, since it must know its size."""

    theorem_id = serializers.UUIDField()
    role = ChoiceField(ROLES)
    notice = TextField()
    items = BriefItem(many=True)
    omitted = OmissionReply(many=True)


class BriefView(ApiView):
    @operation(
        "Read what is known about a theorem, most important first. `Accept: text/markdown` gives prose.",
        reply=BriefReply,
        files=["text/markdown"],
    )
    def get(self, theorem_id: UUID, query: BriefQuery) -> HttpResponse:
        theorem = access_theorem(self.user, theorem_id)
        wants_prose = self.request.get_preferred_type(["application/json", "text/markdown"]) == "text/markdown"
        form = fitting.Markdown() if wants_prose else fitting.Json()
        sections = gathering.sections(self.user, theorem, query["role"])
        brief = fitting.fit(theorem.pk, query["role"], sections, query["max_tokens"], form)
        return HttpResponse(form.write(brief), form.content_type, headers={"Vary": "Accept"})
