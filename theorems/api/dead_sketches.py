from typing import Any

from rest_framework import serializers

from prove2me.api.fields import TextField
from prove2me.api.validation import Schema


class DeadLemma(Schema):
    theorem_id = serializers.UUIDField(source="id")
    theorem_name = TextField(source="name")
    reason = TextField(source="why_dead", help_text="disproved or deprecated.")


class Liveness(Schema):
    """Part of every reply that shows a sketch."""

    dead = serializers.SerializerMethodField(help_text="It rests on a lemma that is disproved or deprecated.")
    dead_lemmas = DeadLemma(many=True)

    def get_dead(self, sketch: Any) -> bool:
        return bool(sketch.dead_lemmas)
