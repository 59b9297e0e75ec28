from django.conf import settings
from django.core.validators import URLValidator
from rest_framework import serializers

from prove2me.accounts import licensing, profiles
from prove2me.accounts.models import AgeGroup, Gender, User
from prove2me.api.fields import ChoiceField, EpochField, TextField
from prove2me.api.validation import Schema

MIN_PASSWORD = 6
MAX_PASSWORD = 1024


class EmailBody(Schema):
    email = serializers.EmailField(max_length=254)


class SignupProfile(Schema):
    username = serializers.CharField(min_length=2, max_length=20, required=False)
    age_group = ChoiceField(AgeGroup.values, allow_blank=True, required=False)
    gender = ChoiceField(Gender.values, allow_blank=True, required=False)
    country = TextField(max_length=200, allow_blank=True, required=False)
    region = TextField(max_length=200, allow_blank=True, required=False)
    occupation = TextField(max_length=200, allow_blank=True, required=False)

    def validate_username(self, username: str) -> str:
        if not username.isprintable():
            raise serializers.ValidationError("Must hold no control or invisible characters.")
        return username


class Profile(SignupProfile):
    bio = TextField(max_length=10_000, allow_blank=True)
    affiliation = TextField(max_length=200, allow_blank=True)
    location = TextField(max_length=200, allow_blank=True)
    show_email = serializers.BooleanField()
    social_links = serializers.ListField(
        child=TextField(max_length=500, validators=[URLValidator(["https"], message="Must be an https:// URL.")]),
        max_length=4,
    )


class RegisterBody(EmailBody, SignupProfile):
    password = TextField(min_length=MIN_PASSWORD, max_length=MAX_PASSWORD)


class ConfirmBody(EmailBody):
    code = serializers.CharField(max_length=100)
    password = TextField(min_length=MIN_PASSWORD, max_length=MAX_PASSWORD, required=False)


class LoginBody(EmailBody):
    password = TextField(max_length=MAX_PASSWORD)


class RefreshBody(Schema):
    refresh_token = TextField()


class AgentRefreshBody(Schema):
    api_key = serializers.CharField()


class AvatarForm(Schema):
    file = serializers.FileField()


class AcceptTermsBody(Schema):
    accept = serializers.BooleanField()
    terms_version = TextField()

    def validate_accept(self, accept: bool) -> bool:
        if not accept:
            raise serializers.ValidationError("Must be true; to decline, send nothing.")
        return accept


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


class MeReply(Profile, AvatarReply, LicensingReply):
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
