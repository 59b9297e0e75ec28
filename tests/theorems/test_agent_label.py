from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_theorem
from theorems.curation import moderation
from theorems.models import Submission


def problem(name, **fields):
    statement = f"theorem {name} : True := sorry"
    return {"theorem_name": name, "formal_statement": statement, "natural_language_statement": name} | fields


def test_a_submission_shows_its_label_until_a_moderator_takes_its_words_down(api, user):
    client, proof = api(user), {"theorem_id": make_theorem().pk, "code": "-- a proof"}
    assert client.post("/verify", proof | {"agent": "x" * 101}).status_code == 400
    path = "/submissions/" + client.post("/verify", form=proof | {"agent": "solver-2"}).json()["submission_id"]
    assert api(UserFactory()).get(path).json()["agent"] == "solver-2"
    moderation.take_down_explanation(UserFactory(moderator=True), Submission.objects.get())
    assert client.get(path).json()["agent"] == ""


def test_publications_take_it_alone_or_for_a_batch(api, user):
    default_environment()
    client = api(user)
    replies = [
        client.post("/submit-problem", problem("a", agent="one")),
        client.post("/submit-problem", {"agent": "batch", "problems": [problem("b"), problem("c", agent="own")]}),
        client.post("/submit-definition", {"definition_name": "d", "definition": "def d := 0", "agent": "definer"}),
        client.post("/submit-problem", problem("e")),
    ]
    assert not any("agent" in reply.json().get("warning", "") for reply in replies)
    labels = {each["theorem_name"]: each["agent"] for each in client.get("/publish-jobs").json()["publish_jobs"]}
    assert labels == {"a": "one", "b": "batch", "c": "own", "d": "definer", "e": ""}
