from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from projects.access import access_own_project
from projects.models import Push
from projects.pulling import pull_job
from prove2me import waiting
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import WaitQuery
from theorems.queue import presence


class PatchedFile(Schema):
    path = TextField()
    sha256 = TextField(help_text="Of the file's bytes as they were pushed.")
    text = TextField(help_text="Its whole new content.")
    needs = serializers.ListField(child=TextField(), help_text="Write it only if you write these files too.")


class FilledSorry(Schema):
    name = TextField()
    file = TextField()
    line = serializers.IntegerField(help_text="In the file as it was pushed.")


class UnfitProof(FilledSorry):
    reason = TextField()


class PatchReply(Schema):
    status = ChoiceField(Push.Status.values)
    done = serializers.IntegerField(help_text="Of `total` files.")
    total = serializers.IntegerField()
    error_message = TextField()
    patch = TextField(help_text="A unified diff against the last push, for `git apply`.")
    files = PatchedFile(many=True)
    filled = FilledSorry(many=True)
    unfit = UnfitProof(many=True)


class PatchView(ApiView):
    @operation("Get a compiled patch that fills each `sorry` of the last push which is proved here.", reply=PatchReply)
    def get(self, project_id: UUID, query: WaitQuery) -> Response:
        project = access_own_project(self.user, project_id)
        pull = pull_job.current(self.user, project)
        if not pull.is_pending:
            return self.reply(pull)
        return waiting.hold(self.reply(pull, **presence.warning(project.environment_id)), pull.pk)
