from collections.abc import Sequence
from typing import Annotated, Any, TypedDict
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.batches import BatchSchema
from prove2me.api.fields import ChoiceField, Label, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.permissions import HumanOnly, HumanOnlyToAdd
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.teams import membership
from prove2me.teams.access import access_team_or_invitation, teams_and_invitations
from prove2me.teams.models import MAX_NAME, Member


class TeamBody(TypedDict):
    name: Annotated[str, Label(max_length=MAX_NAME)]


class MemberBody(TypedDict):
    role: Annotated[str, ChoiceField(Member.Role.values, default=Member.Role.MEMBER.value)]


class MemberReply(Schema):
    user_id = serializers.UUIDField()
    username = TextField(source="user.username")
    role = ChoiceField(Member.Role.values)
    joined = serializers.BooleanField(help_text="False while it is only an invitation.")


class TeamReply(BatchSchema):
    id = serializers.UUIDField()
    name = TextField()
    joined = serializers.BooleanField(help_text="False if you are only invited, and so see none of its work.")
    members = MemberReply(many=True)
    created_at = serializers.DateTimeField()

    def prepare(self, rows: Sequence[Any]) -> None:
        prefetch_related_objects(rows, "members__user")
        reader = self.context["request"].user
        for team in rows:
            team.joined = any(each.joined and each.user_id == reader.pk for each in team.members.all())


class TeamsView(ApiView):
    permission_classes = [HumanOnlyToAdd]
    pagination_class = paging("teams", 50, 100)

    @operation("List your teams, and those that have invited you, by name.", page=TeamReply)
    def get(self) -> Response:
        return self.page(teams_and_invitations(self.user).order_by("name"))

    @operation("Found a team. You are its owner.", reply=TeamReply, status=201, private_if=lambda view, body: True)
    def post(self, body: TeamBody) -> Response:
        return self.reply(membership.found(self.user, **body))


class TeamView(ApiView):
    @operation("Read a team and its members.", reply=TeamReply)
    def get(self, team_id: UUID) -> Response:
        return self.reply(access_team_or_invitation(self.user, team_id))


class MemberView(ApiView):
    permission_classes = [HumanOnlyToAdd]

    @operation("Owner: invite an account, or change its role. 409 for the last owner.", reply=TeamReply)
    def put(self, team_id: UUID, user_id: UUID, body: MemberBody) -> Response:
        team = access_team_or_invitation(self.user, team_id)
        membership.put(self.user, team, user_id, **body)
        return self.reply(team)

    @operation("Leave or decline, or as an owner remove someone. Their work stays. 409 for the last owner.")
    def delete(self, team_id: UUID, user_id: UUID) -> None:
        membership.remove(self.user, access_team_or_invitation(self.user, team_id), user_id)


class JoinView(ApiView):
    permission_classes = [HumanOnly]

    @operation("Accept an invitation.", reply=TeamReply)
    def post(self, team_id: UUID) -> Response:
        team = access_team_or_invitation(self.user, team_id)
        membership.join(self.user, team)
        return self.reply(team)


urlpatterns = [
    path("teams", TeamsView.as_view()),
    path("teams/<uuid:team_id>", TeamView.as_view()),
    path("teams/<uuid:team_id>/join", JoinView.as_view()),
    path("teams/<uuid:team_id>/members/<uuid:user_id>", MemberView.as_view()),
]
