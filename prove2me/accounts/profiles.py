"""What people say about themselves, and their pictures."""

from collections.abc import Mapping
from io import BytesIO
from uuid import UUID

from django.conf import settings
from django.db import transaction
from PIL import Image

from prove2me.accounts.models import Avatar, User
from prove2me.errors import Invalid, TooLarge
from prove2me.lookups import get_by_id
from prove2me.rows import assign

MAX_AVATAR_BYTES = 256 * 1024
MAX_AVATAR_SIDE = 4096
# Pillow calls a JPEG with further embedded pictures, as cameras write them, MPO.
CONTENT_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "WEBP": "image/webp"}


def update_profile(user: User, changes: Mapping[str, object]) -> None:
    user.save(update_fields=assign(user, changes))


def avatar_url(user: User) -> str | None:
    return f"{settings.PUBLIC_URL}/api/v1/avatars/{user.avatar_id}" if user.avatar_id else None


def access_avatar(avatar_id: UUID) -> Avatar:
    return get_by_id(Avatar.objects.filter(user__is_active=True), avatar_id)


@transaction.atomic
def set_avatar(user: User, content: bytes) -> None:
    content_type = _inspect(content)
    remove_avatar(user)
    user.avatar = Avatar.objects.create(content=content, content_type=content_type)
    user.save(update_fields=["avatar"])


@transaction.atomic
def remove_avatar(user: User) -> None:
    current = User.objects.select_for_update(no_key=True).values_list("avatar", flat=True).get(id=user.id)
    Avatar.objects.filter(id=current).delete()
    user.avatar = None


def _inspect(content: bytes) -> str:
    """The content type of an acceptable picture."""
    if len(content) > MAX_AVATAR_BYTES:
        raise TooLarge("avatar_too_large", f"The picture is over {MAX_AVATAR_BYTES // 1024} KB: send a smaller one.")
    try:
        with Image.open(BytesIO(content), formats=["PNG", "JPEG", "WEBP"]) as image:
            # Before decoding: a small file can unpack to a huge picture.
            if image.width != image.height or image.width > MAX_AVATAR_SIDE:
                raise Invalid(
                    "invalid_avatar",
                    f"The picture is {image.width} by {image.height}: send a square up to {MAX_AVATAR_SIDE} wide.",
                )
            image.load()
            return CONTENT_TYPES[str(image.format)]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Invalid("invalid_avatar", "The file is not a readable picture: send a PNG, JPEG or WebP.") from error
