from discussions import comments
from tests.permissions import LOGGED_IN, MARKER, OWNER_ONLY, PRIVATE, Row, logged_in, private


def build(world):
    links = f"[a](p2m:theorem/{world.public_theorem.pk}) and [b](p2m:solution/{world.public_submission.pk})"
    world.public_comment = comments.post(world.owner, world.public_mission, links)
    hidden = f"[c](p2m:theorem/{world.theorem.pk}) and [d](p2m:sketch/{world.sketch.pk})"
    world.hide(comment=comments.post(world.owner, world.mission, f"{MARKER}: {links}, {hidden}"))


TEXT = {"body_md": "A remark."}

ROWS = [
    Row("GET /missions/{mission.pk}/comments", PRIVATE, reveals=True),
    Row("GET /missions/{public_mission.pk}/comments?include_deleted=true", LOGGED_IN),
    Row("POST /missions/{mission.pk}/comments", private(201), TEXT),
    Row("POST /missions/{public_mission.pk}/comments", logged_in(201), TEXT),
    Row("PATCH /missions/{mission.pk}/comments/{comment.pk}", PRIVATE, TEXT, reveals=True),
    Row("PATCH /missions/{public_mission.pk}/comments/{comment.pk}", logged_in(404), TEXT),
    Row("PATCH /missions/{public_mission.pk}/comments/{public_comment.pk}", OWNER_ONLY, TEXT),
    Row("DELETE /missions/{mission.pk}/comments/{comment.pk}", PRIVATE, reveals=True),
    Row("DELETE /missions/{public_mission.pk}/comments/{public_comment.pk}", OWNER_ONLY),
    Row("GET /theorems/{theorem.pk}/mentions", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/mentions", LOGGED_IN, reveals=True),
    Row("GET /submissions/{sketch.pk}/mentions", PRIVATE, reveals=True),
    Row("GET /submissions/{public_submission.pk}/mentions", LOGGED_IN, reveals=True),
]
