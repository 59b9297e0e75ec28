"""Opens every page and presses every button in each role, in the world of `tests/test_permissions.py`."""

from urllib.parse import urlsplit

import pytest
from django.db import transaction
from django.urls import resolve

from prove2me.site.pages.urls import urlpatterns
from tests.missions.permission_rows import LINK
from tests.permissions import ANYONE, MARKER, ROLES, Row, anyone
from tests.test_permissions import text_of

LOGIN = "sent to log in"
PRIVATE = (200, 404, 404, 404)
PERSONAL = (200, 200, 200, LOGIN)
OWN = (200, 404, 404, LOGIN)
OWN_BUTTON = (302, 404, 404, LOGIN)
ANY_BUTTON = (302, 302, 302, LOGIN)
COMMENT = "/missions/{mission.pk}/comments/{comment.pk}"
PUBLIC_COMMENT = "/missions/{public_mission.pk}/comments/{public_comment.pk}"
RESOURCE = "/missions/{mission.pk}/resources/{resource.pk}"

ENTRANCE = [
    *(
        row
        for path in ("/register", "/confirm", "/confirm/resend", "/login", "/reset-password")
        for row in (Row(f"GET {path}", ANYONE), Row(f"POST {path}", anyone(400)))
    ),
    Row("GET /reset-password/{owner.pk}/forged", anyone(400)),
    Row("POST /reset-password/{owner.pk}/forged", anyone(400), {"password": "taken over"}),
    Row("POST /logout", anyone(302)),
]
INSIDE = [
    Row("GET /", ANYONE, reveals=True),
    Row("GET /?visibility=private", ANYONE, reveals=True),
    Row("GET /keys", PERSONAL),
    Row("POST /keys", (201, 201, 201, LOGIN)),
    Row("POST /keys/{api_key.pk}/revoke", OWN_BUTTON),
    Row("GET /teams", PERSONAL),
    Row("POST /teams", ANY_BUTTON, {"name": "New"}),
    Row("GET /teams/{team.pk}", OWN),
    Row("GET /teams/{team.pk}?q=user", OWN),
    Row("POST /teams/{team.pk}/join", OWN_BUTTON),
    Row("POST /teams/{team.pk}/members/{stranger.pk}", OWN_BUTTON),
    Row("POST /teams/{team.pk}/members/{member.pk}/remove", OWN_BUTTON),
    Row("GET /search?team_id={team.pk}", PRIVATE),
    Row("GET /projects", ANYONE, reveals=True),
    Row("GET /projects/{project.pk}", PRIVATE, reveals=True),
    Row("GET /projects/{project.pk}?file=Demo.lean", PRIVATE, reveals=True),
    Row("GET /projects/{public_project.pk}", ANYONE),
    Row("GET /projects/{project.pk}/patch", OWN, reveals=True),
    Row("GET /projects/{project.pk}/make-public", OWN, reveals=True),
    Row("POST /projects/{project.pk}/make-public", OWN_BUTTON),
    Row("GET /search", ANYONE, reveals=True),
    Row("GET /search?q=claim&tags=shared", ANYONE, reveals=True),
    Row("GET /theorems/{theorem.pk}", PRIVATE, reveals=True),
    Row("GET /theorems/{definition.pk}", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}", ANYONE, reveals=True),
    Row("GET /theorems/{public_definition.pk}", ANYONE),
    Row("GET /theorems/{theorem.pk}/prove", OWN, reveals=True),
    Row("POST /theorems/{theorem.pk}/prove", OWN_BUTTON, {"code": "theorem solution", "proof_type": "prove"}),
    Row("POST /theorems/{theorem.pk}/prove", (400, 404, 404, LOGIN), reveals=True),
    Row("GET /theorems/{theorem.pk}/share", OWN, reveals=True, is_personal=True),
    Row("POST /theorems/{theorem.pk}/share", OWN_BUTTON, lambda world: {"team_id": world.team.pk}),
    *(
        row
        for step in ("make-public", "delete")
        for row in (
            Row(f"GET /theorems/{{theorem.pk}}/{step}", OWN, reveals=True),
            Row(f"POST /theorems/{{theorem.pk}}/{step}", OWN_BUTTON),
        )
    ),
    Row("GET /theorems/{theorem.pk}/workspace", OWN),
    Row("GET /theorems/{theorem.pk}/certificate", (409, 404, 404, LOGIN)),
    Row("GET /search?q={theorem.pk}", (302, 200, 200, 200)),
    Row("GET /search?q={mission.pk}", (302, 200, 200, 200)),
    Row("GET /submissions/{sketch.pk}", PRIVATE, reveals=True),
    Row("GET /submissions/{attempt.pk}", PRIVATE, reveals=True, is_personal=True),
    Row("GET /submissions/{public_submission.pk}", ANYONE),
    Row("POST /submissions/{sketch.pk}/cancel", OWN_BUTTON),
    Row("GET /campaigns", ANYONE),
    Row("GET /campaigns/{campaign.slug}", ANYONE),
    Row("GET /collections", ANYONE),
    Row("GET /collections/{collection.slug}", ANYONE),
    Row("GET /collections/{collection.slug}/leaderboard", ANYONE),
    Row("GET /users", ANYONE),
    Row("GET /users/{owner.pk}", ANYONE),
    *(
        row
        for tab in ("", "/discussion", "/resources", "/leaderboard")
        for row in (
            Row(f"GET /missions/{{mission.pk}}{tab}", PRIVATE, reveals=True),
            Row(f"GET /missions/{{waiting_mission.pk}}{tab}", PRIVATE, reveals=True),
            Row(f"GET /missions/{{public_mission.pk}}{tab}", ANYONE),
        )
    ),
    Row("POST /missions/{mission.pk}/discussion", OWN_BUTTON, {"body_md": "A thought."}),
    Row("POST /missions/{mission.pk}/discussion", (400, 404, 404, LOGIN), reveals=True),
    Row("POST /missions/{public_mission.pk}/discussion", (302, 302, 302, LOGIN), {"body_md": "A thought."}),
    Row(f"GET {COMMENT}", PRIVATE, reveals=True),
    Row(f"GET {PUBLIC_COMMENT}", ANYONE),
    Row("GET /missions/{public_mission.pk}/comments/{comment.pk}", anyone(404)),
    Row(f"POST {COMMENT}", OWN_BUTTON, {"body_md": "A reply."}),
    Row(f"POST {PUBLIC_COMMENT}", ANY_BUTTON, {"body_md": "A reply."}),
    Row(f"GET {COMMENT}/edit", OWN, reveals=True),
    Row(f"GET {PUBLIC_COMMENT}/edit", (200, 403, 403, LOGIN)),
    Row(f"POST {COMMENT}/edit", OWN_BUTTON, {"body_md": "Better."}),
    Row(f"POST {PUBLIC_COMMENT}/edit", (302, 403, 403, LOGIN), {"body_md": "Better."}),
    Row(f"POST {COMMENT}/delete", OWN_BUTTON),
    Row("POST /missions/{mission.pk}/resources", OWN_BUTTON, LINK),
    Row(f"GET {RESOURCE}/edit", OWN, reveals=True),
    Row(f"POST {RESOURCE}/edit", OWN_BUTTON, LINK),
    Row("POST /missions/{public_mission.pk}/resources/{public_resource.pk}/edit", (302, 403, 403, LOGIN), LINK),
    Row(f"POST {RESOURCE}/delete", OWN_BUTTON),
    *(
        Row(f"POST {target}/vote", OWN_BUTTON, {"vote_value": 1})
        for target in (RESOURCE, "/theorems/{theorem.pk}", "/submissions/{sketch.pk}")
    ),
    Row("GET /profile", PERSONAL, is_personal=True),
    Row("POST /profile", ANY_BUTTON, {"username": "Ada"}),
    Row("POST /profile/picture", ANY_BUTTON),
    Row("POST /profile/picture/remove", ANY_BUTTON),
    Row("GET /my-missions", PERSONAL, reveals=True),
    Row("GET /proposals/{proposal.pk}", OWN, reveals=True),
    Row("GET /proposals/{mission.proposal_id}", OWN, reveals=True),
    Row("GET /proposals/{waiting_mission.proposal_id}", OWN, reveals=True),
    Row("GET /proposals/{public_mission.proposal_id}", OWN, is_personal=True),
    Row("POST /proposals/{proposal.pk}/confirm", OWN_BUTTON, lambda world: {"seen": f"{world.item.pk} 1"}),
    Row("POST /proposals/{proposal.pk}/items/{item.pk}/unconfirm", OWN_BUTTON),
    Row("POST /proposals/{proposal.pk}/check", OWN_BUTTON),
    Row("POST /proposals/{ready_proposal.pk}/submit", OWN_BUTTON, {"visibility": "public"}),
    Row("GET /proposals/{mission.proposal_id}/release", OWN, reveals=True),
    Row("POST /proposals/{mission.proposal_id}/release", OWN_BUTTON),
    Row("POST /proposals/{waiting_mission.proposal_id}/withdraw", OWN_BUTTON),
    Row("POST /proposals/{waiting_mission.proposal_id}/stop", OWN_BUTTON),
]
ROWS = ENTRANCE + INSIDE


def send(client, row, world):
    method, path = row.method_and_path(world)
    with transaction.atomic():
        body = row.body(world) if callable(row.body) else row.body
        reply = client.post(path, body) if method == "POST" else client.get(path)
        transaction.set_rollback(True)
    return reply


def outcome(reply):
    return LOGIN if reply.get("Location", "").startswith("/login?next=") else reply.status_code


def test_every_page_is_in_the_table(world, db):
    calls = (row.method_and_path(world) for row in ROWS)
    covered = {(method, resolve(urlsplit(path).path).url_name) for method, path in calls}
    offered = {
        (method, page.name)
        for page in urlpatterns
        for method in set(page.callback.view_class()._allowed_methods()) - {"OPTIONS"}
    }
    assert offered - covered == set()


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.call)
def test_each_role_gets_its_status_and_only_the_owner_sees_private_work(world, visit, row):
    path = row.method_and_path(world)[1]
    for role, status in zip(ROLES, row.statuses, strict=True):
        reply = send(visit(getattr(world, role)), row, world)
        assert outcome(reply) == status, role
        assert "default-src 'self'" in reply["Content-Security-Policy"]
        # A link to the login page repeats the address that was asked for.
        shown = {secret for secret in world.secrets if secret in text_of(reply).lower()}
        if role != "owner":
            assert not {secret for secret in shown if secret == MARKER or secret not in path}, role
        elif row.reveals:
            assert MARKER in shown


@pytest.mark.parametrize("row", [row for row in INSIDE if row.call.startswith("GET")], ids=lambda row: row.call)
def test_only_its_members_see_a_teams_work_whoever_wrote_it(world, visit, row):
    def read_by(user):
        reply = send(visit(user), row, world)
        return reply.status_code, {secret for secret in world.secrets if secret in text_of(reply).lower()}

    world.give_all_to_the_team()
    asked = {secret for secret in world.secrets if secret != MARKER and secret in row.method_and_path(world)[1]}
    for outsider in (world.invited, world.former, world.rival):
        assert read_by(outsider)[1] <= asked
    status, shown = read_by(world.member)
    assert not shown & world.personal - asked
    if not row.is_personal:
        assert status in (row.statuses[0], 403)
        assert MARKER in shown or not row.reveals or status == 403 or row.call == "GET /my-missions"
    world.let_the_owner_leave()
    shown = read_by(world.owner)[1] - asked
    assert shown - world.personal <= ({MARKER} if row.is_personal else set())


def test_an_operator_can_close_all_but_the_entrance(world, visit, settings):
    settings.PUBLIC_READING = False
    assert {outcome(send(visit(), row, world)) for row in INSIDE} == {LOGIN}
    assert LOGIN not in {outcome(send(visit(), row, world)) for row in ENTRANCE}
    assert visit(world.stranger).get("/").status_code == 200


def test_no_other_site_can_press_a_button(world, visit):
    client = visit(world.owner, enforce_csrf_checks=True)
    assert {send(client, row, world).status_code for row in ROWS if row.call.startswith("POST")} == {403}


@pytest.mark.parametrize("query", ["page=0", "page=x", f"page={10**30}", "q=%00", "status=x&sort=x&env=x&metric=x"])
def test_a_bad_query_is_no_fault_of_the_server(world, visit, query):
    client = visit(world.owner)
    rows = [row for row in INSIDE if row.call.startswith("GET") and row.status_of("owner", is_shared=False) != 404]
    paths = [row.method_and_path(world)[1].split("?")[0] for row in rows]
    for path in {resolve(path).url_name: path for path in paths}.values():
        assert client.get(f"{path}?{query}").status_code in {200, 400, 409}, path
