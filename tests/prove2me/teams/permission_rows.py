from tests.permissions import LOGGED_IN, PRIVATE, Row, logged_in, private

TEAM = "/teams/{team.pk}"

ROWS = [
    Row("POST /teams", logged_in(201), {"name": "New"}),
    Row("GET /teams", LOGGED_IN),
    Row(f"GET {TEAM}", PRIVATE, of_the_team=(200, 200)),
    Row(f"POST {TEAM}/join", PRIVATE, of_the_team=(200, 200)),
    Row(f"PUT {TEAM}/members/{{stranger.pk}}", PRIVATE, {"role": "member"}, of_the_team=(403, 403)),
    Row(f"PUT {TEAM}/members/{{member.pk}}", PRIVATE, {"role": "owner"}, of_the_team=(403, 403)),
    Row(f"DELETE {TEAM}/members/{{member.pk}}", private(204), of_the_team=(204, 403)),
    Row(f"DELETE {TEAM}/members/{{invited.pk}}", private(204), of_the_team=(403, 204)),
    Row(f"DELETE {TEAM}/members/{{owner.pk}}", private(409), of_the_team=(403, 403)),
]
