from discussions import comments
from discussions.memory.lessons import writing
from prove2me.accounts.tokens import Access
from tests.permissions import LOGGED_IN, MARKER, OWNER_ONLY, PRIVATE, Row, logged_in, private


def build(world):
    links = f"[a](p2m:theorem/{world.public_theorem.pk}) and [b](p2m:solution/{world.public_submission.pk})"
    world.public_comment = comments.post(world.owner, world.public_mission, links)
    hidden = f"[c](p2m:theorem/{world.theorem.pk}) and [d](p2m:sketch/{world.sketch.pk})"
    world.hide(comment=comments.post(world.owner, world.mission, f"{MARKER}: {links}, {hidden}"))
    owner, both = Access(world.owner, None), [world.public_theorem.pk, world.theorem.pk]
    world.hide(lesson=writing.write(owner, MARKER, both), second_lesson=writing.write(owner, MARKER, both))
    world.public_lesson = writing.write(owner, "Use omega.", both[:1], [world.attempt.pk])
    writing.follow(owner, world.attempt, [world.public_lesson.pk])
    writing.react(owner, world.public_lesson, 1, world.theorem.pk)


TEXT = {"body_md": "A remark."}

ROWS = [
    Row("GET /missions/{mission.pk}/comments", PRIVATE, reveals=True),
    Row("GET /missions/{public_mission.pk}/comments?include_deleted=true", LOGGED_IN),
    Row("POST /missions/{mission.pk}/comments", private(201), TEXT),
    Row("POST /missions/{public_mission.pk}/comments", logged_in(201), TEXT),
    Row("PATCH /missions/{mission.pk}/comments/{comment.pk}", PRIVATE, TEXT, reveals=True, member=403),
    Row("PATCH /missions/{public_mission.pk}/comments/{comment.pk}", logged_in(404), TEXT),
    Row("PATCH /missions/{public_mission.pk}/comments/{public_comment.pk}", OWNER_ONLY, TEXT),
    Row("DELETE /missions/{mission.pk}/comments/{comment.pk}", PRIVATE, reveals=True, member=403),
    Row("DELETE /missions/{public_mission.pk}/comments/{public_comment.pk}", OWNER_ONLY),
    Row("GET /theorems/{theorem.pk}/mentions", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/mentions", LOGGED_IN, reveals=True),
    Row("GET /submissions/{sketch.pk}/mentions", PRIVATE, reveals=True),
    Row("GET /submissions/{public_submission.pk}/mentions", LOGGED_IN, reveals=True),
    Row("GET /theorems/{theorem.pk}/brief", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/brief", LOGGED_IN, reveals=True),
    Row("GET /lessons?include_retired=true", LOGGED_IN, reveals=True),
    Row("GET /lessons?theorem_id={theorem.pk}", PRIVATE, reveals=True),
    Row("POST /lessons", (201, 404, 404, 401), lambda world: {"text": "Try.", "theorem_ids": [world.theorem.pk]}),
    Row("GET /lessons/{lesson.pk}", PRIVATE, reveals=True),
    Row("GET /lessons/{public_lesson.pk}", LOGGED_IN, reveals=True),
    Row("PATCH /lessons/{lesson.pk}", PRIVATE, {"withdrawn": True}, reveals=True, member=403),
    Row("PATCH /lessons/{public_lesson.pk}", (200, 403, 200, 401), {"withdrawn": True}),
    Row("PUT /lessons/{lesson.pk}/reaction", PRIVATE, {"value": 1}, reveals=True),
    Row("PUT /submissions/{sketch.pk}/lessons", PRIVATE, lambda world: {"lesson_ids": [world.lesson.pk]}, member=403),
    Row("PUT /submissions/{public_submission.pk}/lessons", OWNER_ONLY, {"lesson_ids": []}),
    Row(
        "POST /lessons/merge",
        (201, 404, 404, 401),
        lambda world: {"text": "Both.", "lesson_ids": [world.lesson.pk, world.second_lesson.pk]},
        reveals=True,
        member=403,
    ),
]
