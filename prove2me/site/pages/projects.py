"""Projects: their list, one project's progress, and making one public."""

import shlex
from collections import Counter
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from projects import progress, releasing
from projects.access import access_own_project, access_project, pieces_of, visible_projects
from projects.models import Project, Push
from projects.models.pushes import Change
from projects.pulling import pull_job
from prove2me.site.pages.private_work import Step, paged_disclosure
from prove2me.site.pages.views import PageView, PersonalPage
from prove2me.teams.access import controls
from theorems.models import Theorem
from theorems.models.theorems import NAMING

# What needs attention comes first.
CHANGES = [Change.REFUSED, Change.REPLACED, Change.REMOVED, Change.PROOF, Change.NEW, Change.KEPT_INSIDE]


def paged_projects(page: PageView, **filters: Any) -> Any:
    """For projects/cards.html."""
    projects = page.paged(visible_projects(page.reader).filter(**filters).order_by("-created_at"), 12, "projects")
    counts = progress.by_project(page.reader, list(projects))
    for project in projects:
        project.counts = counts[project.pk]  # type: ignore[attr-defined]
    return projects


def _push_command(project: Project) -> str:
    team = ["--team", str(project.team_id)] if project.team_id else []
    return shlex.join(["prove2me", "push", ".", "--server", settings.PUBLIC_URL, f"--name={project.name}", *team])


class ProjectsPage(PageView):
    template = "projects/list"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(projects=paged_projects(self), server=settings.PUBLIC_URL)


class ProjectPage(PageView):
    template = "projects/project"

    def get(self, request: HttpRequest, project_id: UUID) -> HttpResponse:
        project, file = access_project(self.reader, project_id), request.GET.get("file")
        last_push, later_push = progress.shown_pushes(project)
        pieces = pieces_of(self.reader, project).select_related("theorem").order_by("file", "line")
        pieces = pieces.only("file", "line", *(f"theorem__{field}" for field in NAMING))
        listed = pieces.filter(file=file) if file else pieces.filter(theorem__status=Theorem.Status.OPEN)
        return self.show(
            project=project,
            file=file,
            counts=progress.by_project(self.reader, [project])[project.pk],
            files=self.page_of(list(progress.by_file(self.reader, project).items()), 30, "files"),
            pieces=self.paged(listed, 50 if file else 20, "pieces"),
            last_push=last_push,
            later_push=later_push,
            may_release=bool(self.reader and controls(self.reader, project)) and releasing.has_unreleased_work(project),
            command=_push_command(project),
            awaited=later_push.pk if later_push and later_push.is_pending else None,
            **(self._changes(last_push) if last_push and not file else {}),
        )

    def _changes(self, push: Push) -> dict[str, Any]:
        changed = [each for each in push.declarations if each["change"] in CHANGES]
        page = self.page_of(sorted(changed, key=lambda each: CHANGES.index(each["change"])), 20, "changes")
        shown = progress.declarations(self.reader, list(page))
        page.object_list = [each | {"label": Change(each["change"]).label} for each in shown]
        tally = Counter(each["change"] for each in push.declarations)
        return {
            "changes": page,
            "refused": tally[Change.REFUSED],
            "tally": [(each.label, tally[each]) for each in [*CHANGES, Change.SAME] if tally[each]],
        }


class PatchPage(PersonalPage):
    template = "projects/patch"

    def get(self, request: HttpRequest, project_id: UUID) -> HttpResponse:
        project = access_own_project(self.user, project_id)
        pull = pull_job.current(self.user, project)
        return self.show(project=project, pull=pull, awaited=pull.pk if pull.is_pending else None)


class MakePublicPage(Step):
    template = "projects/make_public"

    def get(self, request: HttpRequest, project_id: UUID) -> HttpResponse:
        project = access_project(self.user, project_id)
        disclosure = releasing.disclosure_of(self.user, project)
        return self.show(project=project, digest=disclosure.digest, **paged_disclosure(self, disclosure))

    def act(self, project_id: UUID) -> HttpResponse:
        releasing.make_public(self.user, access_project(self.user, project_id), self.seen)
        news = "The project is public. New theorems and definitions stay private until you do this again."
        return self.done(news, "project", project_id)
