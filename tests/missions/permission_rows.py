from missions import milestones, resources
from missions.proposals import items, releases
from tests.missions.factories import make_field, make_mission, make_proposal, make_submitted, send_back
from tests.permissions import LOGGED_IN, MARKER, OWNER_ONLY, PRIVATE, Row, logged_in, private
from tests.theorems.factories import make_theorem

LINK = {"title": "Elements", "url": "https://example.org/elements", "type": "paper"}
STEP = {"title": "A step", "milestone_description": "Take it."}


def build(world):
    """The owner's `public_mission`, private `mission`, `waiting_mission` (its release is in review) and `proposal`."""
    owner = world.owner
    world.field = make_field()
    world.public_mission = make_mission(owner, goal=world.public_theorem)
    world.public_milestone = milestones.create(owner, world.public_mission, "A step", "Take it.")
    world.public_resource = resources.add(owner, world.public_mission, **LINK)

    hidden = {"name": f"The {MARKER} mission", "description": MARKER}
    world.hide(mission=make_mission(owner, private=True, goal=world.theorem, milestones=[world.lemma], **hidden))
    world.hide(
        milestone=world.mission.milestones.get(),
        resource=resources.add(owner, world.mission, **LINK | {"title": MARKER}),
        waiting_mission=make_mission(owner, private=True, goal=make_theorem(creator=owner), **hidden),
        proposal=make_submitted(owner, milestones=[make_theorem(creator=owner)], **hidden),
        ready_proposal=make_proposal(owner, **hidden),
    )
    milestones.edit(owner, world.milestone, title=f"Another {MARKER}", reason=MARKER)
    releases.request(owner, world.waiting_mission)
    send_back(world.proposal, MARKER)
    draft = {"formal_statement": f"theorem {MARKER} : True := by sorry", "description": MARKER}
    world.hide(item=items.put_draft(world.proposal, "theorem", MARKER, **draft)[0])
    items.put_milestone(world.proposal, world.item.pk, MARKER, MARKER)


def captain_only(status):
    return status, 403, 403, 401


MISSION, PUBLIC, PROPOSAL = (
    "/missions/{mission.pk}",
    "/missions/{public_mission.pk}",
    "/mission-proposals/{proposal.pk}",
)

ROWS = [
    Row("GET /fields", LOGGED_IN),
    Row("POST /fields", logged_in(201), {"name": "Topology"}),
    Row("PATCH /fields/{field.pk}", logged_in(403), {"description": "Numbers."}),
    Row("GET /missions", LOGGED_IN, reveals=True),
    Row(f"GET /missions?visibility=private&q={MARKER}", LOGGED_IN, reveals=True),
    Row(f"GET {MISSION}", PRIVATE, reveals=True),
    Row("GET /missions/{waiting_mission.pk}", PRIVATE, reveals=True),
    Row(f"GET {PUBLIC}", LOGGED_IN),
    Row(f"PATCH {MISSION}", PRIVATE, {"description": "New."}, reveals=True, member=403),
    Row(f"PATCH {PUBLIC}", OWNER_ONLY, {"description": "New."}),
    Row(f"DELETE {MISSION}", private(204), member=403),
    Row(f"DELETE {PUBLIC}", captain_only(409)),
    Row(f"POST {MISSION}/make-public", PRIVATE, reveals=True, member=403),
    Row(f"POST {PUBLIC}/make-public", captain_only(409)),
    Row("POST /missions/{waiting_mission.pk}/withdraw-release", PRIVATE, reveals=True, member=403),
    Row(f"GET {MISSION}/leaderboard", PRIVATE),
    Row(f"GET {PUBLIC}/leaderboard", LOGGED_IN),
    Row("GET /theorems/{theorem.pk}/missions", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/missions", LOGGED_IN, reveals=True),
    Row(f"GET {MISSION}/milestones", PRIVATE, reveals=True),
    Row(f"GET {PUBLIC}/milestones", LOGGED_IN),
    Row(f"POST {MISSION}/milestones", private(201), STEP, member=403),
    Row(f"POST {PUBLIC}/milestones", captain_only(201), STEP),
    Row("PATCH /milestones/{milestone.pk}", PRIVATE, STEP, reveals=True, member=403),
    Row("PATCH /milestones/{public_milestone.pk}", OWNER_ONLY, STEP),
    Row("DELETE /milestones/{milestone.pk}", private(204), member=403),
    Row("DELETE /milestones/{public_milestone.pk}", captain_only(204)),
    Row("GET /milestones/{milestone.pk}/history", PRIVATE, reveals=True),
    Row("GET /milestones/{public_milestone.pk}/history", LOGGED_IN),
    Row(f"GET {MISSION}/resources", PRIVATE, reveals=True),
    Row(f"GET {PUBLIC}/resources", LOGGED_IN),
    Row(f"POST {MISSION}/resources", private(201), LINK),
    Row(f"POST {PUBLIC}/resources", logged_in(201), LINK),
    Row(f"GET {MISSION}/resources/{{resource.pk}}", PRIVATE, reveals=True),
    Row(f"GET {PUBLIC}/resources/{{resource.pk}}", logged_in(404)),
    Row(f"PATCH {MISSION}/resources/{{resource.pk}}", PRIVATE, LINK, member=403),
    Row(f"PATCH {PUBLIC}/resources/{{public_resource.pk}}", OWNER_ONLY, LINK),
    Row(f"DELETE {MISSION}/resources/{{resource.pk}}", private(204), member=403),
    Row(f"DELETE {PUBLIC}/resources/{{public_resource.pk}}", captain_only(204)),
    Row(f"PUT {MISSION}/resources/{{resource.pk}}/vote", PRIVATE, {"vote_value": 1}, reveals=True),
    Row(f"PUT {PUBLIC}/resources/{{public_resource.pk}}/vote", LOGGED_IN, {"vote_value": 1}),
    Row("GET /mission-proposals", LOGGED_IN, reveals=True, member=200),
    Row("POST /mission-proposals", logged_in(201), {"name": "New", "mission_type": "Textbook"}),
    Row(f"GET {PROPOSAL}", PRIVATE, reveals=True),
    Row(f"PATCH {PROPOSAL}", PRIVATE, {"description": "New."}, reveals=True, member=403),
    Row(f"POST {PROPOSAL}/check", private(202), reveals=True, member=403),
    Row(f"DELETE {PROPOSAL}/check", private(409), member=403),
    Row("POST /mission-proposals/{ready_proposal.pk}/submit", private(202), reveals=True, member=403),
    Row(
        f"POST {PROPOSAL}/items",
        private(201),
        lambda world: {"kind": "reference", "theorem_id": world.leaf.pk},
        member=403,
    ),
    Row(f"PATCH {PROPOSAL}/items/{{item.pk}}", PRIVATE, {"source": "Euclid"}, reveals=True, member=403),
    Row(f"DELETE {PROPOSAL}/items/{{item.pk}}", private(204), member=403),
    Row(f"POST {PROPOSAL}/items/{{item.pk}}/confirm", PRIVATE, reveals=True, member=403),
    Row(f"DELETE {PROPOSAL}/items/{{item.pk}}/confirm", PRIVATE, reveals=True, member=403),
    Row(f"GET {PROPOSAL}/milestones", PRIVATE, reveals=True),
    Row(
        f"POST {PROPOSAL}/milestones",
        PRIVATE,
        lambda world: STEP | {"item_id": world.item.pk, "milestone_title": "A"},
        member=403,
    ),
    Row(f"PATCH {PROPOSAL}/milestones/{{item.pk}}", PRIVATE, {"milestone_title": "A"}, reveals=True, member=403),
    Row(f"DELETE {PROPOSAL}/milestones/{{item.pk}}", private(204), member=403),
]
