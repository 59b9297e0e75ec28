import uuid
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac

from prove2me.models import Dated, Identified

MODERATORS = "Moderators"
COUNTERS = (
    "trust",
    "solved_count",
    "submitted_count",
    "private_solved_count",
    "private_submitted_count",
    "rating_count",
)


class AgeGroup(models.TextChoices):
    TEEN = "13-19"
    YOUNG_ADULT = "20-27"
    ADULT = "28-80"


class Gender(models.TextChoices):
    MALE = "male"
    FEMALE = "female"
    NON_BINARY = "non_binary"
    PREFER_NOT_TO_SAY = "prefer_not_to_say"


class Avatar(Identified):
    """Each upload has a new id, so its URL can be cached for good."""

    content = models.BinaryField()
    content_type = models.CharField(max_length=20)


class UserManager(BaseUserManager["User"]):
    def with_email(self, email: str) -> models.QuerySet["User"]:
        # Not `iexact`, which compares in upper case and would miss the unique index.
        return self.alias(folded=Lower("email")).filter(folded=Lower(models.Value(email)))

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.with_email(username or "").get()


class User(AbstractBaseUser, PermissionsMixin, Identified):
    """A confirmed account. Until it is confirmed, an address has only a Registration."""

    email = models.EmailField(unique=True)
    username = models.CharField(max_length=20)
    is_active = models.BooleanField(default=True, help_text="False for a suspended account.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    # Every token and key carries the stamp under which it was issued, and dies when the stamp changes.
    stamp = models.UUIDField(default=uuid.uuid4, editable=False)

    bio = models.TextField(blank=True)
    affiliation = models.CharField(max_length=200, blank=True)
    location = models.CharField(max_length=200, blank=True)
    show_email = models.BooleanField(default=False)
    social_links = ArrayField(models.URLField(max_length=500), default=list, blank=True)
    avatar = models.OneToOneField(Avatar, models.SET_NULL, null=True, blank=True)

    # Only the owner sees these.
    age_group = models.CharField(max_length=5, choices=AgeGroup, blank=True)
    gender = models.CharField(max_length=20, choices=Gender, blank=True)
    country = models.CharField(max_length=200, blank=True)
    region = models.CharField(max_length=200, blank=True)
    occupation = models.CharField(max_length=200, blank=True)

    terms_at_signup = models.TextField(blank=True)
    terms_accepted = models.TextField(blank=True)
    terms_accepted_at = models.DateTimeField(null=True, blank=True)

    # Kept by the theorems app.
    trust = models.IntegerField(default=0)
    solved_count = models.IntegerField(default=0)
    submitted_count = models.IntegerField(default=0)
    private_solved_count = models.IntegerField(default=0)
    private_submitted_count = models.IntegerField(default=0)
    rating_count = models.IntegerField(default=0)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["username"]

    class Meta:
        indexes = [
            models.Index(fields=["-created_at"], name="user_by_age"),
            models.Index(fields=["username"], name="user_by_name"),
        ]
        constraints = [models.UniqueConstraint(Lower("email"), name="user_email_unique_in_any_case")]

    def __str__(self) -> str:
        return self.username

    def save(self, **options: Any) -> None:
        """Never writes back a counter that was not named, and ends all tokens on a new password or a suspension."""
        if not self._state.adding:
            fields = options.get("update_fields")
            if fields is None:
                fields = {field.name for field in self._meta.concrete_fields} - {*COUNTERS, "id", "stamp"}
            # Django sets `_password` for a new password, but not when it only renews the hash of the old one.
            if self._password is not None or not self.is_active:  # type: ignore[attr-defined]
                self.stamp = uuid.uuid4()
                fields = {*fields, "stamp"}
            options["update_fields"] = fields
        super().save(**options)

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        """A browser's session ends with the stamp too."""
        return salted_hmac("prove2me session", str(self.stamp), secret, algorithm="sha256").hexdigest()

    @property
    def is_admin(self) -> bool:
        return self.is_superuser

    @property
    def is_moderator(self) -> bool:
        return self.is_admin or self.groups.filter(name=MODERATORS).exists()


class Registration(models.Model):
    """A wish for an account, until the code that was mailed comes back."""

    email = models.EmailField(primary_key=True, help_text="In lower case.")
    password_hash = models.CharField(max_length=128)
    profile = models.JSONField(default=dict)
    contested = models.BooleanField(default=False, help_text="It was registered with more than one password.")
    code_digest = models.CharField(max_length=64)
    code_expires_at = models.DateTimeField()
    wrong_tries = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return self.email


class Secret(Identified, Dated):
    """A long random credential, of which only the digest is kept."""

    user = models.ForeignKey(User, models.CASCADE)
    stamp = models.UUIDField()
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True

    @staticmethod
    def valid() -> models.Q:
        return models.Q(expires_at__gt=timezone.now(), user__is_active=True, stamp=models.F("user__stamp"))


class RefreshToken(Secret):
    """It works once."""


class ApiKey(Secret):
    prefix = models.CharField(max_length=12)
    last_used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.prefix
