"""Fields and shapes that several of this app's routes share."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from prove2me.api.fields import TextField, WaitField
from prove2me.api.validation import Schema

MAX_TITLE = 200
MAX_PROSE = 50_000
MAX_SOURCE = 10_000
MAX_REASON = 5_000
MAX_TAGS = 50
MAX_TAG = 100


class OptionalText(TextField):
    """Text that may be left out, empty or null, all of which mean none."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_blank=True, allow_null=True, **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(data) or ""


class TagsField(serializers.ListField):
    def __init__(self, *, allow_null: bool = True) -> None:
        child = TextField(allow_blank=True, max_length=MAX_TAG)
        super().__init__(child=child, max_length=MAX_TAGS, required=False, allow_null=allow_null)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(data) or []


@extend_schema_field({"type": "string", "description": "With commas between the values."})
class CommaList(serializers.ListField):
    """A query parameter such as `a,b,c`."""

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([part.strip() for part in data.split(",") if part.strip()])


class WaitQuery(Schema):
    wait = WaitField()


class DiagnosticReply(Schema):
    severity = TextField()
    line = serializers.IntegerField()
    column = serializers.IntegerField()
    message = TextField()
    field = TextField(help_text="For a problem, the field that `line` counts in.")
