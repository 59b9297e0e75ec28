"""Calls every route as the owner of private work, as a stranger, as a moderator and with no token.

It also calls each as a member of the owner's team, an invited account, a former member and another team's member: while
the work is the owner's alone, and once it is the team's. Last, the owner leaves the team and must lose all of it.

The table is the sum of the files tests/**/permission_rows.py, one for each app. Such a file has:

- `ROWS`, a list of `tests.permissions.Row`, at least one for each method of each of the app's routes:

      Row("GET /theorems/{theorem.pk}", PRIVATE, reveals=True)
      Row("POST /saved", private(200), lambda world: {"theorem_id": world.theorem.pk})
      Row("PATCH /theorems/{public_theorem.pk}", (200, 403, 200, 401), {"deprecated": True})

- `build(world)`, if it needs more than is there. It adds public things as attributes of `world`, and private ones
  with `world.hide(name=thing)`, with `MARKER` in all their text. Apps are built in the order of `APPS`, so each may
  use what the earlier ones made.

The world is built once and each call is rolled back, so a row may change or delete anything. Nobody outside the
audience may get a reply that holds the marker or a hidden id. To run a few rows, select them with `-k`.
"""

import importlib
import io
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve

from prove2me import redis
from tests.permissions import AROUND_THE_TEAM, MARKER, ROLES, World

APPS = [
    "prove2me.accounts",
    "prove2me.teams",
    "theorems",
    "missions",
    "projects",
    "discussions",
    "campaigns",
    "prove2me.site",
]
API = "api/v1/"
TESTS = Path(__file__).parent


def app_of(file):
    return ".".join(file.parent.relative_to(TESTS).parts)


PARTS = [
    importlib.import_module(f"tests.{app}.permission_rows")
    for app in sorted(map(app_of, TESTS.rglob("permission_rows.py")), key=APPS.index)
]
ROWS = [row for part in PARTS for row in part.ROWS]


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        world = World()
        for part in PARTS:
            if hasattr(part, "build"):
                part.build(world)
        yield world
        transaction.set_rollback(True)


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = f"{prefix}{pattern.pattern}"
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        elif route.startswith(API):
            # A plain function cannot say which methods it takes.
            view = getattr(pattern.callback, "view_class", None)
            methods = set(view()._allowed_methods()) - {"HEAD", "OPTIONS"} if view else {"GET"}
            yield from ((method, route) for method in methods)


def text_of(reply):
    content = reply.getvalue()
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return f"{reply.headers} {content.decode(errors='replace')}"


def test_every_route_is_in_the_table(world, db):
    calls = (row.method_and_path(world) for row in ROWS)
    covered = {(method, resolve(f"/{API}{urlsplit(path).path[1:]}").route) for method, path in calls}
    assert set(routes(get_resolver().url_patterns)) - covered == set(), "add rows: see the top of this file"


def call(world, client, row):
    """The status, the secrets that the reply holds, and its text."""
    redis.client().flushdb()
    with transaction.atomic():
        reply = row.send(client, world)
        text = text_of(reply)
        transaction.set_rollback(True)
    return reply.status_code, {secret for secret in world.secrets if secret in text.lower()}, text


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.call)
def test_each_role_gets_its_status_and_only_the_owner_sees_private_work(world, api, row):
    for role in (*ROLES, *AROUND_THE_TEAM):
        status, shown, text = call(world, api(getattr(world, role)), row)
        assert status == row.status_of(role, is_shared=False), f"{role}: {text}"
        if role != "owner":
            assert not shown, f"{role}: {text}"
        elif row.reveals:
            assert shown, text


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.call)
def test_only_its_members_see_a_teams_work_whoever_wrote_it(world, api, row):
    world.give_all_to_the_team()
    for role in (*ROLES, *AROUND_THE_TEAM):
        status, shown, text = call(world, api(getattr(world, role)), row)
        assert status == row.status_of(role, is_shared=True), f"{role}: {text}"
        if role != "owner" and (role != "member" or row.is_personal):
            assert not shown, f"{role}: {text}"
        elif role == "member":
            assert not shown & world.personal, text
            assert shown or not row.reveals or status >= 400 or row.member, text
    if not row.is_personal:
        world.let_the_owner_leave()
        status, shown, text = call(world, api(world.owner), row)
        assert status in ({404} if row.statuses[1] == 404 else {row.statuses[0], 404}), text
        assert not shown - world.personal - {MARKER}, text
        assert MARKER not in shown or shown & world.personal, text
