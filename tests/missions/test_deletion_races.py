"""Writes that meet the deletion of a private mission's goal, which takes the mission and its lessons along."""

import pytest
from django.db import connection

from discussions import comments
from missions import milestones, resources
from missions.models import Mission
from tests.concurrency import at_once
from tests.missions.factories import make_mission
from theorems.curation import removal

pytestmark = pytest.mark.django_db(transaction=True)

LINK = {"title": "A paper", "url": "https://example.org/", "type": "paper"}
# Each with the table from which it reads its subject.
WRITES = [
    ("missions_mission", "PATCH /missions/{mission}", {"name": "New"}),
    ("missions_mission", "DELETE /missions/{mission}", {}),
    ("missions_mission", "POST /missions/{mission}/make-public", {}),
    ("missions_mission", "POST /missions/{mission}/comments", {"body_md": "New."}),
    ("missions_milestone", "PATCH /milestones/{milestone}", {"title": "New"}),
    ("missions_milestone", "DELETE /milestones/{milestone}", {}),
    ("missions_resource", "PATCH /missions/{mission}/resources/{resource}", {"title": "New"}),
    ("missions_resource", "DELETE /missions/{mission}/resources/{resource}", {}),
    ("missions_resource", "PUT /missions/{mission}/resources/{resource}/vote", {"vote_value": 1}),
    ("discussions_comment", "PATCH /missions/{mission}/comments/{comment}", {"body_md": "New."}),
    ("discussions_comment", "DELETE /missions/{mission}/comments/{comment}", {}),
    ("discussions_lesson", "PATCH /lessons/{lesson}", {"text": "New."}),
    ("discussions_lesson", "PUT /lessons/{lesson}/reaction", {"value": 1}),
]


@pytest.mark.parametrize(("table", "call", "body"), WRITES)
def test_a_write_whose_subject_is_deleted_after_it_was_read_gets_404(api, user, table, call, body):
    client, mission = api(user), make_mission(user, private=True)
    ids = {
        "mission": mission.pk,
        "milestone": milestones.create(user, mission, "A step", "First.").pk,
        "resource": resources.add(user, mission, **LINK).pk,
        "comment": comments.post(user, mission, "A plan.").pk,
        "lesson": client.post("/lessons", {"text": "Use omega.", "theorem_ids": [mission.goal_id]}).json()["id"],
    }
    deleted = []

    def read_and_lose(execute, sql, *rest):
        result = execute(sql, *rest)
        if sql.startswith(f'SELECT "{table}"') and not deleted:
            deleted.extend(at_once(lambda: removal.delete(user, mission.goal, cascade=True)))
        return result

    with connection.execute_wrapper(read_and_lose):
        reply = client.request(*call.format(**ids).split(), body)
    assert deleted
    assert not Mission.objects.exists()
    assert reply.status_code == 404, reply.content
