from itertools import product

import pytest

from discussions import comments
from prove2me.moderation.records import page_of
from tests.missions.factories import make_mission
from tests.theorems.factories import make_proof, make_theorem
from theorems.curation.deprecation import set_deprecated
from theorems.graphs.dead_sketches import DEAD_LEMMA, dead_lemmas
from theorems.graphs.links import rows_for


def test_the_sql_and_the_python_rule_agree(user):
    sketches, wanted = {}, set()
    for status, is_deprecated in product(["Open", "Proved", "Disproved"], [False, True]):
        lemma = make_theorem(creator=user)
        sketches[lemma.pk] = make_proof(make_theorem(), premises=[lemma, make_theorem()]).pk
        if status != "Open":
            make_proof(lemma, disprove=status == "Disproved")
        set_deprecated(user, lemma, is_deprecated)
        if (status, is_deprecated) in {("Disproved", False), ("Disproved", True), ("Open", True)}:
            wanted.add(lemma.pk)
    in_sql = {pk for (pk,) in rows_for(f"SELECT id FROM theorems_theorem lemma WHERE {DEAD_LEMMA}", None)}
    assert in_sql == wanted
    found = {pk: [each.pk for each in lemmas] for pk, lemmas in dead_lemmas(list(sketches.values())).items()}
    assert found == {sketches[pk]: [pk] for pk in wanted}


@pytest.mark.parametrize("reason", ["disproved", "deprecated"])
def test_every_reply_marks_a_dead_sketch_and_names_its_lemma(api, user, desk, reason):
    client, lemma, mission = api(user), make_theorem("doubtful", creator=user), make_mission(user)
    sketch, goal = (
        make_proof(mission.goal, premises=[lemma, make_theorem()], author=user),
        f"/theorems/{mission.goal_id}",
    )
    comments.post(user, mission, f"See [this](p2m:solution/{sketch.pk}).")

    def marks():
        shown = [
            client.get(f"/submissions/{sketch.pk}").json(),
            client.get("/verify", {"submission_id": sketch.pk}).json(),
            client.patch(f"/submissions/{sketch.pk}", {"explanation": "So."}).json(),
            client.get("/submissions").json()["submissions"][0],
            client.get(f"{goal}/submissions").json()["submissions"][0],
            client.get(f"{goal}/decompositions").json()["decompositions"][0],
            next(node for node in client.get(f"{goal}/graph").json()["nodes"] if node["node_type"] == "sketch"),
            client.get(f"/missions/{mission.pk}/comments").json()["comments"][0]["references"][0],
        ]
        return [(each["dead"], each["dead_lemmas"]) for each in shown]

    assert marks() == [(False, [])] * 8
    assert client.get(f"{goal}/brief").json()["items"][0]["kind"] == "statement"
    make_proof(lemma, disprove=True) if reason == "disproved" else set_deprecated(user, lemma, True)
    assert marks() == [(True, [{"theorem_id": str(lemma.pk), "theorem_name": "doubtful", "reason": reason}])] * 8
    warning, statement, *_ = client.get(f"{goal}/brief", {"max_tokens": 700}).json()["items"]
    assert (warning["kind"], warning["ids"], statement["kind"]) == ("warning", [str(sketch.pk)], "statement")
    assert f"doubtful ({lemma.pk}, {reason})" in warning["summary"]
    assert [leaf["theorem_id"] for leaf in client.get(f"{goal}/open-leaves").json()["open_leaves"]] == [
        str(mission.goal_id)
    ]
    for page in (desk.client.get(goal).text, desk.client.get(f"/submissions/{sketch.pk}").text):
        assert "Dead sketch" in page
        assert f"doubtful</code></a>, which is {reason}" in page
        assert "Sketch accepted" not in page
    assert f"doubtful is {reason}" in desk.client.get(page_of(sketch)).text
    if reason == "deprecated":
        assert client.post("/verify", {"theorem_id": mission.goal_id, "code": sketch.source}).json()["dead"]
        set_deprecated(user, lemma, False)
        assert marks() == [(False, [])] * 8
