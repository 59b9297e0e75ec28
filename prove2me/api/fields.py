"""Serializer fields that follow the conventions."""

from datetime import datetime
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

MAX_TITLE = 200
MAX_WAIT_SECONDS = 60


class TextField(serializers.CharField):
    """Text exactly as sent: never trimmed, and never made from a number."""

    default_error_messages = {"invalid": "Must be a string."}

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)

    def to_internal_value(self, data: object) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class RequiredText(TextField):
    """Text that must be more than white space."""

    def to_internal_value(self, data: object) -> str:
        text = super().to_internal_value(data)
        if not text.strip():
            self.fail("blank")
        return text


class Label(RequiredText):
    """A name or a title. It is kept on one line, so that white space cannot tell two names apart."""

    def __init__(self, max_length: int = MAX_TITLE, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def to_internal_value(self, data: object) -> str:
        return " ".join(super().to_internal_value(data).split())


class TextFileField(TextField):
    """Text that a form may also send as an uploaded UTF-8 file."""

    default_error_messages = {"encoding": "The file is not UTF-8 at byte {position}; save it as UTF-8."}

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if isinstance(data, UploadedFile):
            try:
                data = data.read().decode()
            except UnicodeDecodeError as error:
                self.fail("encoding", position=error.start)
        return super().run_validation(data)


class ChoiceField(serializers.ChoiceField):
    """A choice whose refusal lists the good values."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            return super().to_internal_value(data)
        except serializers.ValidationError:
            raise serializers.ValidationError(f"Must be one of: {', '.join(map(str, self.choices))}.") from None


@extend_schema_field({"type": "string", "description": "With commas between the values."})
class CommaList(serializers.ListField):
    """A query parameter such as `a,b,c`. A `max_length` would be documented as a limit on its characters."""

    def __init__(self, *, max_items: int | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.max_items = max_items

    def to_internal_value(self, data: Any) -> list[Any]:
        parts = [part.strip() for part in data.split(",") if part.strip()]
        if self.max_items and len(parts) > self.max_items:
            self.fail("max_length", max_length=self.max_items)
        return super().to_internal_value(parts)


class Ids(serializers.ListField):
    child = serializers.UUIDField()


class ClampedIntegerField(serializers.IntegerField):
    """An integer that is cut down to `ceiling` instead of being refused."""

    def __init__(self, *, ceiling: int, **options: Any) -> None:
        options.setdefault("help_text", f"More than {ceiling} counts as {ceiling}.")
        super().__init__(**options)
        self.ceiling = ceiling

    def to_internal_value(self, data: Any) -> int:
        return min(super().to_internal_value(data), self.ceiling)


class WaitField(ClampedIntegerField):
    """`wait`, in seconds. The view does not sleep: see `prove2me.waiting`."""

    def __init__(self, default: int = 0) -> None:
        purpose = f"Hold the reply until the work has finished, for up to {MAX_WAIT_SECONDS} seconds."
        super().__init__(ceiling=MAX_WAIT_SECONDS, min_value=0, default=default, help_text=purpose)


class EpochField(serializers.IntegerField):
    """A time in a reply as seconds since 1970, which is how every `expires_at` is given."""

    def to_representation(self, value: datetime) -> int:  # type: ignore[override]
        return int(value.timestamp())
