from uuid import UUID

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from prove2me.api.views import ApiView
from theorems.access import access_theorem
from theorems.downloads import certificate, workspace
from theorems.downloads.project import Download


def as_attachment(download: Download) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=download.filename)}
    return HttpResponse(download.content, content_type="application/zip", headers=headers)


class WorkspaceView(ApiView):
    def get(self, request: Request, theorem_id: UUID) -> HttpResponse:
        return as_attachment(workspace.build(self.user, access_theorem(self.user, theorem_id)))


class CertificateView(ApiView):
    def get(self, request: Request, theorem_id: UUID) -> HttpResponse:
        return as_attachment(certificate.build(self.user, access_theorem(self.user, theorem_id)))
