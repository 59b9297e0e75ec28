from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from prove2me.accounts import credentials, profiles
from tests.factories import PASSWORD
from tests.permissions import ANYONE, LOGGED_IN, MARKER, Row, anyone, logged_in, private


def picture():
    file = BytesIO()
    Image.new("RGB", (2, 2)).save(file, "PNG")
    return file.getvalue()


def build(world):
    profiles.update_profile(world.owner, {"country": MARKER, "region": MARKER, "occupation": MARKER})
    profiles.set_avatar(world.owner, picture())
    world.secrets.add(world.owner.email)
    world.personal.add(world.owner.email)
    world.keep(api_key=credentials.create_api_key(world.owner).key)


ROWS = [
    Row("POST /register", anyone(201), lambda world: {"email": world.owner.email, "password": PASSWORD}),
    Row("POST /confirm-email", anyone(400), lambda world: {"email": world.owner.email, "code": "000000"}),
    Row("POST /resend-confirmation", anyone(200), lambda world: {"email": world.owner.email}),
    Row("POST /login", anyone(401), lambda world: {"email": world.owner.email, "password": "a wrong one"}),
    Row("POST /refresh", anyone(401), {"refresh_token": "unknown"}),
    Row("POST /agent/refresh", anyone(401), {"api_key": "p2m_unknown"}),
    Row("POST /agent/api-key", logged_in(201)),
    Row("GET /agent/api-keys", LOGGED_IN, reveals=True, is_personal=True),
    Row("DELETE /agent/api-keys/{api_key.pk}", private(204), is_personal=True),
    Row("GET /me", LOGGED_IN, reveals=True, is_personal=True),
    Row("PATCH /me", LOGGED_IN, {"bio": "New."}, reveals=True, is_personal=True),
    Row("POST /me/avatar", LOGGED_IN, form=lambda world: {"file": SimpleUploadedFile("me.png", picture())}),
    Row("DELETE /me/avatar", logged_in(204)),
    Row("GET /avatars/{owner.avatar_id}", ANYONE),
    Row("GET /me/licensing", LOGGED_IN),
    Row("POST /me/licensing", logged_in(409), {"accept": True, "terms_version": "stale"}),
]
