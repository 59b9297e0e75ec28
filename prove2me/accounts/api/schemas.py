from typing import IO, Annotated, NotRequired, TypedDict

from django.conf import settings
from django.core.validators import URLValidator
from rest_framework import serializers

from prove2me.accounts import licensing, profiles
from prove2me.accounts.models import AgeGroup, Gender, User
from prove2me.api.fields import ChoiceField, EpochField, TextField
from prove2me.api.inputs import schema_of
from prove2me.api.validation import Schema

MIN_PASSWORD = 6
MAX_PASSWORD = 1024


def _require_printable(username: str) -> None:
    if not username.isprintable():
        raise serializers.ValidationError("Must not contain control or invisible characters.")


def _require_true(accept: bool) -> None:
    if not accept:
        raise serializers.ValidationError("Must be true; to decline, send nothing.")


Password = Annotated[str, TextField(min_length=MIN_PASSWORD, max_length=MAX_PASSWORD)]
ShortText = Annotated[str, TextField(max_length=200, allow_blank=True)]
LINK = TextField(max_length=500, validators=[URLValidator(["https"], message="Must be an https:// URL.")])


class EmailBody(TypedDict):
    email: Annotated[str, serializers.EmailField(max_length=254)]


class SignupProfile(TypedDict, total=False):
    username: Annotated[str, serializers.CharField(min_length=2, max_length=20, validators=[_require_printable])]
    age_group: Annotated[str, ChoiceField(AgeGroup.values, allow_blank=True)]
    gender: Annotated[str, ChoiceField(Gender.values, allow_blank=True)]
    country: ShortText
    region: ShortText
    occupation: ShortText


class Profile(SignupProfile, total=False):
    bio: Annotated[str, TextField(max_length=10_000, allow_blank=True)]
    affiliation: ShortText
    location: ShortText
    show_email: bool
    social_links: Annotated[list[str], serializers.ListField(child=LINK, max_length=4)]


class RegisterBody(EmailBody):
    profile: SignupProfile
    password: Password


class ConfirmBody(EmailBody):
    code: Annotated[str, serializers.CharField(max_length=100)]
    password: NotRequired[Password]


class LoginBody(EmailBody):
    password: Annotated[str, TextField(max_length=MAX_PASSWORD)]


class RefreshBody(TypedDict):
    refresh_token: str


class AgentRefreshBody(TypedDict):
    api_key: Annotated[str, serializers.CharField()]


class AvatarForm(TypedDict):
    file: Annotated[IO[bytes], serializers.FileField()]


class AcceptTermsBody(TypedDict):
    accept: Annotated[bool, serializers.BooleanField(validators=[_require_true])]
    terms_version: str


class MessageReply(Schema):
    message = TextField()


class VersionedReply(Schema):
    version = serializers.SerializerMethodField()

    def get_version(self, subject: object) -> str:
        return settings.API_VERSION


class AgentTokenReply(VersionedReply):
    access_token = TextField(source="text")
    expires_at = EpochField()


class LoginReply(VersionedReply):
    access_token = TextField(source="access.text")
    refresh_token = TextField()
    expires_at = EpochField(source="access.expires_at")
    username = TextField(source="user.username")


class NewApiKeyReply(Schema):
    id = serializers.UUIDField(source="key.id")
    api_key = TextField(source="text")
    expires_at = EpochField(source="key.expires_at")


class ApiKeyReply(Schema):
    id = serializers.UUIDField()
    prefix = TextField()
    created_at = serializers.DateTimeField()
    last_used_at = serializers.DateTimeField(allow_null=True)
    expires_at = EpochField()


class AvatarReply(Schema):
    avatar_url = serializers.SerializerMethodField()

    def get_avatar_url(self, user: User) -> str | None:
        return profiles.avatar_url(user)


class LicensingState(Schema):
    status = TextField()
    terms_version = TextField(allow_null=True)

    def get_attribute(self, instance: User) -> licensing.Licensing:
        return licensing.licensing_of(instance)


class LicensingReply(Schema):
    licensing = LicensingState()


class MeReply(schema_of(Profile), AvatarReply, LicensingReply):  # type: ignore[misc]
    """Only here does private work count."""

    shows_every_field = True

    user_id = serializers.UUIDField(source="id")
    email = TextField()
    trust = serializers.IntegerField()
    num_solved_prob = serializers.SerializerMethodField()
    num_submitted_prob = serializers.SerializerMethodField()
    rating_count = serializers.IntegerField()
    created_at = serializers.DateTimeField()

    def get_num_solved_prob(self, user: User) -> int:
        return user.solved_count + user.private_solved_count

    def get_num_submitted_prob(self, user: User) -> int:
        return user.submitted_count + user.private_submitted_count
