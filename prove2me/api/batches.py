"""Replies whose rows need more than their own query gives, without a query for each."""

from collections.abc import Sequence
from typing import Any

from rest_framework import serializers

from prove2me.api.validation import Schema


class BatchList(serializers.ListSerializer[Any]):
    child: "BatchSchema"

    def to_representation(self, data: Any) -> list[Any]:
        rows = list(data)
        self.child.prepare(rows)
        return super().to_representation(rows)


class BatchSchema(Schema):
    class Meta:
        list_serializer_class = BatchList

    def prepare(self, rows: Sequence[Any]) -> None:
        """Called once, for a whole page or for the single row, to attach to each what the fields read."""
        raise NotImplementedError

    def to_representation(self, instance: Any) -> dict[str, Any]:
        if not isinstance(self.parent, BatchList):
            self.prepare([instance])
        return super().to_representation(instance)
