"""The API's downloads, for someone who is logged in to the pages."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from prove2me.site.pages.views import PersonalPage
from theorems.access import access_theorem
from theorems.api.downloads import as_attachment, certificate_of
from theorems.downloads import workspace


class DownloadPage(PersonalPage):
    def after_login(self) -> str:
        """A file would leave the browser on the login page."""
        return reverse("theorem", kwargs=self.kwargs) + "#downloads"


class WorkspaceDownload(DownloadPage):
    def get(self, request: HttpRequest, theorem_id: UUID) -> HttpResponse:
        return as_attachment(workspace.build(self.user, access_theorem(self.user, theorem_id)))


class CertificateDownload(DownloadPage):
    def get(self, request: HttpRequest, theorem_id: UUID) -> HttpResponse:
        return certificate_of(self.user, theorem_id, request.GET.get("submission_id"))
