from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.http import content_disposition_header
from rest_framework import serializers
from rest_framework.response import Response

from prove2me.accounts.models import User
from prove2me.api.fields import TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_submission, access_theorem
from theorems.downloads import certificate, workspace
from theorems.downloads.project import Download
from theorems.submissions import submitting

ZIP = "application/zip"


def as_attachment(download: Download) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=download.filename)}
    return HttpResponse(download.content, content_type=ZIP, headers=headers)


def certificate_of(reader: User, theorem_id: UUID, submission_id: UUID | str | None) -> HttpResponse:
    theorem = access_theorem(reader, theorem_id)
    chosen = access_submission(reader, submission_id) if submission_id else None
    return as_attachment(certificate.build(reader, theorem, chosen))


class DownloadView(ApiView):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """An agent may hand this address to its person, whose browser has no token. The pages have the same one."""
        if "Authorization" not in request.headers and "text/html" in request.headers.get("Accept", ""):
            return HttpResponseRedirect(request.get_full_path().removeprefix("/api/v1"))
        return super().dispatch(request, *args, **kwargs)


class WorkspaceView(DownloadView):
    @operation("Download a Lake project with the theorem, all that it imports, and a file to fill in.", files=[ZIP])
    def get(self, theorem_id: UUID) -> HttpResponse:
        return as_attachment(workspace.build(self.user, access_theorem(self.user, theorem_id)))


class StarterReply(Schema):
    code = TextField()


class StarterView(ApiView):
    @operation("Get a solution with `sorry` to fill in. It sees all that a project's theorem sees.", reply=StarterReply)
    def get(self, theorem_id: UUID) -> Response:
        theorem = access_theorem(self.user, theorem_id)
        submitting.require_provable(theorem)
        return self.reply({"code": workspace.starter(self.user, theorem)})


class CertificateQuery(TypedDict):
    submission_id: NotRequired[Annotated[UUID, serializers.UUIDField(help_text="The proof; the first if left out.")]]


class CertificateView(DownloadView):
    @operation("Download a Lake project that checks a settled theorem without this server.", files=[ZIP])
    def get(self, theorem_id: UUID, query: CertificateQuery) -> HttpResponse:
        return certificate_of(self.user, theorem_id, query.get("submission_id"))
