from campaigns import collections
from tests.campaigns.factories import make_campaign, make_entry
from tests.missions.factories import make_mission
from tests.permissions import LOGGED_IN, OWNER_ONLY, Row, logged_in


def build(world):
    world.campaign = make_campaign(world.public_mission)
    world.entry = make_entry(world.campaign, "7")
    world.collection = collections.create(world.moderator, "Favourites", owner_id=world.owner.pk)
    collections.add(world.owner, world.collection, world.public_mission.pk)
    world.suggestion, _ = collections.suggest(world.stranger, world.collection, make_mission().pk)


COLLECTION = "/collections/{collection.slug}"
CHANGE = (204, 403, 403, 401)

ROWS = [
    Row("GET /campaigns", LOGGED_IN),
    Row("GET /campaigns/{campaign.slug}", LOGGED_IN),
    Row("GET /campaigns/{campaign.slug}/leaderboard", LOGGED_IN),
    Row("GET /collections", LOGGED_IN),
    Row("POST /collections", (403, 403, 201, 401), {"name": "New"}),
    Row(f"GET {COLLECTION}", LOGGED_IN),
    Row(f"PATCH {COLLECTION}", OWNER_ONLY, {"name": "Other"}),
    Row(f"DELETE {COLLECTION}", CHANGE),
    Row(f"GET {COLLECTION}/missions", LOGGED_IN),
    Row(f"POST {COLLECTION}/missions", CHANGE, lambda world: {"mission_id": world.entry.mission_id}),
    Row(f"POST {COLLECTION}/missions", (400, 403, 403, 401), lambda world: {"mission_id": world.mission.pk}),
    Row(f"DELETE {COLLECTION}/missions/{{public_mission.pk}}", CHANGE),
    Row(f"GET {COLLECTION}/leaderboard", LOGGED_IN),
    Row(f"GET {COLLECTION}/suggestions", LOGGED_IN),
    Row(f"POST {COLLECTION}/suggestions", logged_in(201), lambda world: {"mission_id": world.entry.mission_id}),
    Row(f"POST {COLLECTION}/suggestions", (400, 404, 404, 401), lambda world: {"mission_id": world.mission.pk}),
    Row(f"PATCH {COLLECTION}/suggestions/{{suggestion.pk}}", CHANGE, {"decision": "accepted"}),
    Row(f"GET {COLLECTION}/editors", OWNER_ONLY),
    Row(f"PUT {COLLECTION}/editors/{{stranger.pk}}", CHANGE),
    Row(f"DELETE {COLLECTION}/editors/{{stranger.pk}}", CHANGE),
]
