from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from django.db.models import QuerySet
from django_filters import BooleanFilter, CharFilter
from rest_framework import serializers
from rest_framework.response import Response

from projects import intake, progress, releasing
from projects.access import access_project, visible_projects
from projects.api.pushes import PushSummary
from projects.models import Project
from prove2me.api.batches import BatchSchema
from prove2me.api.fields import ChoiceField, Label, TextField
from prove2me.api.filters import FilterSet
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.permissions import HumanOnly
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.teams.access import access_team
from theorems.api.fields import CountsReply
from theorems.api.visibility import DisclosureReply
from theorems.environments import registry

MAX_NAME = 100


class ProjectBody(TypedDict):
    name: Annotated[str, Label(max_length=MAX_NAME)]
    env: NotRequired[str]
    team_id: NotRequired[str]


class ProjectFilter(FilterSet):
    name = CharFilter(max_length=MAX_NAME)
    mine = BooleanFilter("is_own", help_text="Yours and your teams'.")
    team_id = CharFilter(method="of_team")

    def of_team(self, projects: QuerySet[Project], key: str, team_id: str) -> QuerySet[Project]:
        return projects.filter(team=access_team(self.request.user, team_id))


class ProjectReply(BatchSchema):
    id = serializers.UUIDField()
    name = TextField()
    mathlib_rev = TextField(source="environment.revision")
    visibility = ChoiceField(["public", "private"])
    can_push = serializers.BooleanField(source="is_own")
    team_id = serializers.UUIDField(source="shown_team_id", allow_null=True, help_text="Shown to its members.")
    created_by = serializers.UUIDField(source="creator_id")
    created_by_username = TextField(source="creator.username")
    created_at = serializers.DateTimeField()
    counts = CountsReply()

    def prepare(self, rows: Sequence[Any]) -> None:
        counts = progress.by_project(self.context["request"].user, rows)
        for project in rows:
            project.counts, project.shown_team_id = counts[project.pk], project.team_id if project.is_own else None


class SourceFileReply(Schema):
    file = TextField()
    counts = CountsReply()


class ProjectDetail(ProjectReply):
    files = SourceFileReply(many=True)
    last_push = PushSummary(source="good_push", allow_null=True, help_text="The last one that is DONE and no dry run.")
    later_push = PushSummary(allow_null=True, help_text="The first PENDING one, or else the newest if it FAILED.")

    def prepare(self, rows: Sequence[Any]) -> None:
        super().prepare(rows)
        for project in rows:
            by_file = progress.by_file(self.context["request"].user, project)
            project.files = [{"file": file, "counts": counts} for file, counts in by_file.items()]
            project.good_push, project.later_push = progress.shown_pushes(project)


class PublicProjectReply(DisclosureReply):
    project_id = serializers.UUIDField()


class ProjectsView(ApiView):
    filterset_class = ProjectFilter
    pagination_class = paging("projects", 50, 100)

    @operation("List projects, newest first.", page=ProjectReply)
    def get(self) -> Response:
        return self.page(visible_projects(self.user).order_by("-created_at"))

    @operation(
        "Create a private project, for you or for a team. 409 gives the `project_id` that has the name in that `env`.",
        reply=ProjectDetail,
        status=201,
        private_if=lambda view, body: True,
    )
    def post(self, body: ProjectBody) -> Response:
        team = access_team(self.user, body["team_id"]) if "team_id" in body else None
        project = intake.create(self.user, body["name"], registry.find(body.get("env")), team)
        return self.reply(access_project(self.user, project.pk))


class ProjectView(ApiView):
    @operation("Read a project's progress, by file too, and its last push.", reply=ProjectDetail)
    def get(self, project_id: UUID) -> Response:
        return self.reply(access_project(self.user, project_id))


class MakeProjectPublicView(ApiView):
    permission_classes = [HumanOnly]

    @operation(
        "Owner: make all that has been pushed public. This cannot be undone. Theorems that are pushed later are "
        "private, but a later proof of a public theorem is public at once.",
        reply=PublicProjectReply,
    )
    def post(self, project_id: UUID) -> Response:
        disclosure = releasing.make_public(self.user, access_project(self.user, project_id))
        return self.reply({"project_id": project_id, "disclosure": disclosure})
