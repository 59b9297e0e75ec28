from typing import Annotated, Any, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from projects import intake, progress
from projects.access import access_project, access_push
from projects.models import Push
from projects.models.pushes import Change
from prove2me import waiting
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import DiagnosticReply, OptionalText, WaitQuery
from theorems.models import Theorem
from theorems.queue import presence

ZIP_FILE = serializers.FileField(
    help_text="A zip of the project's folder, in a multipart form.",
    error_messages={"invalid": "Send the zip as a file in a multipart form, as `curl -F file=@project.zip` does."},
)


class PushOptions(TypedDict, total=False):
    commit: Annotated[str, OptionalText(max_length=100)]
    source_url: Annotated[str, OptionalText(max_length=500)]
    dry_run: Annotated[bool, serializers.BooleanField(help_text="Report what would change, and change nothing.")]


class PushBody(TypedDict):
    file: Annotated[Any, ZIP_FILE]
    options: PushOptions


class PushedDeclaration(Schema):
    name = TextField()
    file = TextField()
    line = serializers.IntegerField()
    theorem_id = serializers.UUIDField(allow_null=True)
    status = ChoiceField(Theorem.Status.values, allow_null=True, help_text="As it is now.")
    change = ChoiceField(Change.values)
    reason = TextField()


class PushSummary(Schema):
    id = serializers.UUIDField()
    project_id = serializers.UUIDField()
    status = ChoiceField(Push.Status.values)
    stage = TextField()
    done = serializers.IntegerField(help_text="Of `total`, within the stage.")
    total = serializers.IntegerField()
    commit = TextField()
    source_url = TextField()
    dry_run = serializers.BooleanField()
    error_code = TextField()
    error_message = TextField()
    pushed_by = serializers.UUIDField(source="account_id")
    pushed_by_username = TextField(source="account.username")
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)


class PushReply(PushSummary):
    diagnostics = DiagnosticReply(many=True)
    declarations = PushedDeclaration(source="live_declarations", many=True)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.live_declarations = progress.declarations(self.context["request"].user, instance.declarations)
        return super().to_representation(instance)


class PushesView(ApiView):
    @operation(
        "Push a project's sources. Sending them again while they are pending gives the same push.",
        reply=PushReply,
        status=202,
        private_if=lambda view, body: True,
    )
    def post(self, project_id: UUID, body: PushBody) -> Response:
        project = access_project(self.user, project_id)
        push = intake.push(self.user, project, body["file"].read(), **body["options"])
        return self.reply(push, **presence.warning(project.environment_id))


class PushView(ApiView):
    @operation("Read a push: its progress, and then what it did with each declaration.", reply=PushReply)
    def get(self, push_id: UUID, query: WaitQuery) -> Response:
        push = access_push(self.user, push_id)
        if not push.is_pending:
            return self.reply(push)
        return waiting.hold(self.reply(push, **presence.warning(push.project.environment_id)), push.pk)
