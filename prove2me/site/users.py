"""GET /users and GET /users/{id}."""

from typing import Annotated, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.accounts.api.schemas import AvatarReply
from prove2me.accounts.models import User
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.inputs import Key
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.site import profiles
from theorems.models import Theorem

MAX_PREFIX = 100


class UsersQuery(TypedDict):
    prefix: Annotated[str, Key("q", TextField(max_length=MAX_PREFIX, default=""))]
    sort: Annotated[str, ChoiceField(list(profiles.ORDERS), default="trust")]


class UserReply(Schema):
    user_id = serializers.UUIDField(source="id")
    username = TextField()
    trust = serializers.IntegerField()
    num_solved_prob = serializers.IntegerField(source="solved_count")
    num_submitted_prob = serializers.IntegerField(source="submitted_count")
    created_at = serializers.DateTimeField()


class PublicProfile(UserReply, AvatarReply):
    bio = TextField()
    affiliation = TextField()
    location = TextField()
    social_links = serializers.ListField(child=TextField())
    email = serializers.SerializerMethodField()

    def get_email(self, user: User) -> str | None:
        return user.email if user.show_email else None


class SubmittedProblem(Schema):
    theorem_id = serializers.UUIDField(source="id")
    theorem_name = TextField(source="name")
    status = ChoiceField(Theorem.Status.values)
    vote_count = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class SolvedProblem(Schema):
    theorem_id = serializers.UUIDField()
    theorem_name = TextField(source="theorem.name")
    submission_id = serializers.UUIDField(source="id")
    created_at = serializers.DateTimeField()
    accepted_at = serializers.DateTimeField()


class ProfileReply(Schema):
    user = PublicProfile()
    submitted_problems = SubmittedProblem(many=True)
    solved_problems = SolvedProblem(many=True)


class UsersView(ApiView):
    pagination_class = paging("users", 20, 100)

    @operation("List accounts. `q` is the start of a username.", page=UserReply)
    def get(self, query: UsersQuery) -> Response:
        return self.page(profiles.directory(**query))


class UserView(ApiView):
    @operation("Read a public profile, with its newest 200 problems and solutions.", reply=ProfileReply)
    def get(self, user_id: UUID) -> Response:
        user = profiles.access_user(user_id)
        work = {"submitted_problems": profiles.submitted(user), "solved_problems": profiles.solved(user)}
        return self.reply({"user": user, **work})
