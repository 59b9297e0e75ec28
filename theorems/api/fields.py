"""Fields and shapes that several of this app's routes share."""

from collections import Counter
from collections.abc import Collection
from typing import Annotated, Any, TypedDict
from uuid import UUID

from rest_framework import serializers

from prove2me.api.budget import text_bytes
from prove2me.api.fields import MAX_TITLE, ChoiceField, TextField, WaitField
from prove2me.api.inputs import Field, Key
from prove2me.api.validation import Schema
from theorems.models import Theorem
from theorems.search.tags import MAX_TAG, MAX_TAGS

MAX_PROSE = 50_000
MAX_SOURCE = 10_000
MAX_REASON = 5_000
LONG_TEXTS = ("preamble", "formal_statement", "description", "source")
DECLARATION_BYTES = text_bytes(*LONG_TEXTS)


class OptionalText(TextField):
    """Text that may be left out, empty or null, all of which mean none."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_blank=True, allow_null=True, **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(data) or ""


class TagsField(serializers.ListField):
    def __init__(self, *, allow_null: bool = True, child: Field | None = None) -> None:
        child = child or TextField(allow_blank=True, max_length=MAX_TAG)
        super().__init__(child=child, max_length=MAX_TAGS, required=False, allow_null=allow_null)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(data) or []


Title = Annotated[str, Key("theorem_title", OptionalText(max_length=MAX_TITLE))]
Description = Annotated[str, Key("natural_language_statement", TextField(max_length=MAX_PROSE))]
Prose = Annotated[str, OptionalText(max_length=MAX_PROSE)]
Source = Annotated[str, OptionalText(max_length=MAX_SOURCE)]
Reason = Annotated[str, OptionalText(max_length=MAX_REASON)]
Agent = Annotated[str, OptionalText(max_length=100, help_text="A label that tells your account's agents apart.")]
Tags = Annotated[list[str], TagsField()]


class WaitQuery(TypedDict):
    wait: Annotated[int, WaitField()]


class AccountReply(Schema):
    id = serializers.UUIDField()
    username = TextField()


class DiagnosticReply(Schema):
    severity = TextField()
    line = serializers.IntegerField()
    column = serializers.IntegerField()
    message = TextField()
    field = TextField(help_text="For a problem, the field that `line` counts in.")


class FindingReply(Schema):
    kind = ChoiceField(["trivial", "false", "vacuous", "dropped_hypothesis"])
    message = TextField()
    proof = TextField(help_text="Of the statement, or for `false` of its negation. The checker has accepted it.")
    counterexample = TextField()


class CountsReply(Schema):
    open = serializers.IntegerField()
    proved = serializers.IntegerField()
    disproved = serializers.IntegerField()
    definitions = serializers.IntegerField()


def sizes_of(theorem_ids: Collection[UUID]) -> Counter[UUID]:
    return Counter(dict(Theorem.objects.filter(pk__in=theorem_ids).values_list("pk", DECLARATION_BYTES)))
