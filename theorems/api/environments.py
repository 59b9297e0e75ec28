from dataclasses import asdict

from django.db.models import Count, Q
from rest_framework import serializers
from rest_framework.response import Response

from lean_worker.steps import LEAN_OPTIONS
from prove2me.api.fields import TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.environments import judges
from theorems.models import Environment
from theorems.queue import presence


class EnvironmentReply(Schema):
    mathlib_rev = TextField(source="revision")
    toolchain = TextField()
    display_name = TextField()
    is_default = serializers.BooleanField()
    library = TextField(source="library_name")
    lean_options = serializers.SerializerMethodField()
    limits = serializers.SerializerMethodField()
    workers = serializers.IntegerField(help_text="How many workers are running. With none, work waits.")

    def get_lean_options(self, environment: Environment) -> dict[str, str]:
        return LEAN_OPTIONS

    def get_limits(self, environment: Environment) -> dict[str, float]:
        return asdict(judges.limits())


class EnvironmentsReply(Schema):
    environments = EnvironmentReply(many=True)


class EnvironmentsView(ApiView):
    @operation("List the Lean environments, the default first.", reply=EnvironmentsReply)
    def get(self) -> Response:
        workers = Count("worker", filter=Q(worker__in=presence.workers()))
        environments = Environment.objects.defer("roots").annotate(workers=workers)
        return self.reply({"environments": environments.order_by("-is_default", "-created_at")})
