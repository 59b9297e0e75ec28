import pytest

from discussions.models import Lesson
from lean_worker.errors import Rejection
from prove2me.moderation.records import page_of
from tests.factories import UserFactory
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_failure, make_pending, make_proof, make_theorem
from theorems.curation import visibility
from theorems.queue import jobs
from theorems.submissions import verdicts


@pytest.fixture
def theorem(db):
    return make_theorem()


def write(client, *theorems, text="Use omega.", **body):
    return client.post("/lessons", {"text": text, "theorem_ids": [each.pk for each in theorems]} | body).json()["id"]


def follow(client, submission, *lessons):
    return client.put(f"/submissions/{submission.pk}/lessons", {"lesson_ids": lessons}).json()["lesson_ids"]


def standing(client, lesson):
    shown = client.get(f"/lessons/{lesson}").json()
    assert shown["retired"] == (lesson not in [each["id"] for each in client.get("/lessons").json()["lessons"]])
    return shown["score"], shown["retired"]


def test_verdicts_give_credit_once_for_an_account_and_a_theorem(api, user, theorem):
    author, ada, bob, lemma = api(user), UserFactory(), UserFactory(), make_theorem()
    lesson = write(author, theorem)
    follow(author, make_failure(theorem, author=user), lesson)
    follow(api(ada), make_proof(theorem, premises=[lemma], author=ada), lesson)
    broken = make_pending(theorem, author=bob)
    follow(api(bob), broken, lesson)
    verdicts.record(broken, jobs.SERVICE_FAILURE, [])
    assert standing(author, lesson) == (2, False)
    for _ in range(2):
        follow(api(ada, agent=True), make_failure(theorem, author=ada), lesson)
    assert standing(author, lesson) == (0, False), "one account cannot retire it"
    late = make_pending(lemma, author=bob)
    follow(api(bob), late, lesson)
    verdicts.record(late, Rejection("sorry", ""), [])
    assert standing(author, lesson) == (-2, True)
    assert (
        author.get("/lessons", {"include_retired": "true", "q": "OMEGA", "theorem_id": lemma.pk}).json()["total"] == 1
    )
    make_proof(lemma)
    assert standing(author, lesson) == (1, False), "the sketch closed, and replaced its author's failures"


def test_a_reaction_counts_once_and_can_be_taken_back(api, user, theorem):
    lesson, ada = write(api(user), theorem), UserFactory()

    def react(client, value):
        return client.put(f"/lessons/{lesson}/reaction", {"value": value, "theorem_id": theorem.pk}).json()["score"]

    assert [react(api(user), 1), react(api(ada), 1), react(api(ada, agent=True), -1), react(api(ada), 0)] == [
        2,
        3,
        1,
        2,
    ]
    assert [react(api(UserFactory()), -1) for _ in range(2)] == [1, 0]
    assert standing(api(user), lesson) == (0, True)


def test_on_private_work_each_key_is_an_account_and_public_lessons_feel_nothing(api, user, theorem):
    hidden, writer = make_theorem(creator=user, private=True), api(user, agent=True)
    lesson, public = write(writer, hidden), write(api(UserFactory()), theorem)
    for client in (writer, api(user, agent=True), api(user, agent=True)):
        follow(client, make_failure(hidden), lesson, public)
    assert (standing(writer, lesson), standing(writer, public)) == ((-2, True), (2, False))
    visibility.make_own_public(user, hidden)
    assert (standing(api(UserFactory()), lesson), standing(writer, public)) == ((2, False), (0, False))


def test_a_reaction_about_a_private_theorem_is_private(api, user, theorem, desk):
    hidden, author = make_theorem(creator=user, private=True), api(UserFactory())
    path = f"/lessons/{write(author, theorem)}"
    own = api(user).put(f"{path}/reaction", {"value": -1, "theorem_id": hidden.pk, "reason": "Hushword."}).json()
    assert (own["score"], len(own["reactions"]), author.get(path).json()["reactions"]) == (2, 1, [])
    assert "Hushword" not in desk.client.get(page_of(Lesson.objects.get())).text
    visibility.make_own_public(user, hidden)
    assert (author.get(path).json()["score"], author.get(path).json()["reactions"]) == (1, own["reactions"])


def test_a_merge_keeps_a_public_reaction_before_a_later_private_one(api, user, theorem):
    author = api(UserFactory())
    parts = [write(author, theorem) for _ in range(2)]
    for lesson, about in zip(parts, (theorem, make_theorem(creator=user, private=True)), strict=True):
        api(user).put(f"/lessons/{lesson}/reaction", {"value": 1, "theorem_id": about.pk})
    assert author.post("/lessons/merge", {"lesson_ids": parts, "text": "Both."}).json()["score"] == 3


def test_edits_keep_versions_and_a_moderator_s_withdrawal_holds(api, user, theorem):
    lesson, moderator = write(api(user), theorem), api(UserFactory(moderator=True))
    path = f"/lessons/{lesson}"
    assert api(user).patch(path, {"reason": "None."}).status_code == 400
    api(user).patch(path, {"text": "Use grind."})
    shown = moderator.patch(path, {"withdrawn": True, "reason": "Wrong."}).json()
    assert [(each["text"], each["reason"]) for each in shown["versions"]] == [
        ("Use grind.", "Wrong."),
        ("Use grind.", ""),
        ("Use omega.", ""),
    ]
    assert standing(moderator, lesson) == (2, True)
    assert api(user).patch(path, {"withdrawn": False}).status_code == 403
    assert moderator.patch(path, {"withdrawn": False}).json()["retired"] is False


def test_a_merge_inherits_theorems_and_credit_or_changes_nothing(api, user, theorem):
    author, ada, other = api(user), UserFactory(), make_theorem()
    first, second = write(author, theorem, roles=["solver"]), write(author, other, roles=["checker"])
    follow(api(ada), make_proof(theorem, author=ada), first, second)
    follow(author, make_proof(other, author=user), second)
    for lesson in (first, second):
        api(ada).put(f"/lessons/{lesson}/reaction", {"value": 1})

    def merge(client, *lessons):
        return client.post("/lessons/merge", {"lesson_ids": lessons, "text": "Both."})

    refused = [
        (first, write(api(ada), other)),
        (first, first),
        (first, write(author, make_theorem(creator=user, private=True))),
    ]
    assert [merge(author, *each).status_code for each in refused] == [403, 400, 400]
    assert standing(author, first) == (4, False)
    merged = merge(api(UserFactory(moderator=True)), first, second).json()
    assert (merged["score"], merged["roles"], merged["merged_from"]) == (4, ["checker", "solver"], [first, second])
    assert set(merged["theorem_ids"]) == {str(theorem.pk), str(other.pk)}
    assert author.get(f"/lessons/{first}").json()["merged_into"] == merged["id"]
    assert merge(author, first, second).status_code == 409
    assert follow(api(ada), make_proof(other, author=ada), first, second) == [merged["id"]]
    assert standing(author, merged["id"]) == (5, False)


def test_queries_do_not_grow(api, user, theorem):
    def add():
        ada = UserFactory()
        follow(api(ada), make_failure(theorem, author=ada), write(api(user), theorem))

    assert_queries_do_not_grow(api(user), "/lessons", add)


def test_a_part_that_becomes_public_does_not_show_its_private_successor(api, user, theorem):
    shown, hidden, ada = (
        make_theorem(creator=user, private=True),
        make_theorem(creator=user, private=True),
        UserFactory(),
    )
    parts = [write(api(user), each) for each in (shown, hidden)]
    merged = api(user).post("/lessons/merge", {"lesson_ids": parts, "text": "Both."}).json()["id"]
    visibility.make_own_public(user, shown)
    assert api(user).get(f"/lessons/{parts[0]}").json()["merged_into"] == merged
    assert (
        merged
        not in api(ada).get(f"/lessons/{parts[0]}").text
        + api(ada).put(f"/lessons/{parts[0]}/reaction", {"value": 1}).text
    )
    assert follow(api(ada), make_failure(theorem, author=ada), parts[0]) == parts[:1]
