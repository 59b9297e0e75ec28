"""Nothing becomes public but what the page or the reply listed, and text from the private time stays private."""

from types import SimpleNamespace

import pytest

from discussions import comments
from discussions.memory.lessons import finding
from missions import captaincy, milestones, resources
from prove2me.moderation.records import page_of
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.moderators import Desk
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem
from theorems import claims
from theorems.access import visible_submissions, visible_theorems
from theorems.curation import editing
from theorems.models import Claim, Rating

SECRET = "Hushword"


@pytest.fixture
def case(user, api):
    """A private mission whose goal has a sketch, and its captain."""

    def private(name=None, **options):
        return make_theorem(name, creator=user, private=True, **options)

    def learn(*theorems, text=SECRET):
        return api(user).post("/lessons", {"text": text, "theorem_ids": [each.pk for each in theorems]}).json()["id"]

    notion = make_definition(creator=user, private=True)
    lemma, mission = private(imports=[notion]), make_mission(user, private=True)
    sketch = make_proof(mission.goal, premises=[lemma])
    step = milestones.create(user, mission, "A step", "Not stated yet.")
    return SimpleNamespace(
        user=user, api=api(user), browser=Desk(user).client, page=f"/proposals/{mission.proposal_id}", mission=mission,
        notion=notion, lemma=lemma, sketch=sketch, step=step, private=private, learn=learn,
    )  # fmt: skip


CHANGES = {
    "a linked theorem": lambda c: milestones.edit(c.user, c.step, theorem_id=c.private(SECRET).pk),
    "the goal": lambda c: captaincy.edit(c.user, c.mission, goal_id=c.private(SECRET).pk),
    "a lemma of a sketch": lambda c: make_proof(c.lemma, premises=[c.private(SECRET)]),
    "an unused import": lambda c: make_proof(c.lemma, unused=[c.private(SECRET)]),
    "a title": lambda c: editing.edit_theorem(c.user, c.lemma, title=SECRET),
    "a description": lambda c: editing.edit_theorem(c.user, c.lemma, description=SECRET),
    "a source": lambda c: editing.edit_theorem(c.user, c.lemma, source=SECRET),
    "a tag": lambda c: editing.edit_theorem(c.user, c.lemma, tags=[SECRET]),
    "a failed attempt": lambda c: make_failure(c.lemma, explanation=SECRET),
    "one on a public theorem": lambda c: make_failure(make_theorem(SECRET), author=c.user, imports=[c.notion]),
    "an explanation": lambda c: editing.edit_submission(c.user, c.sketch, explanation=SECRET),
    "a lesson": lambda c: c.learn(c.lemma),
    "a rating": lambda c: Rating.objects.create(rater=c.user, theorem=c.lemma, score=3, reasoning=SECRET),
    "a claim": lambda c: claims.take_claim(c.user, c.lemma, 30, SECRET),
    "the mission's name": lambda c: captaincy.edit(c.user, c.mission, name=SECRET),
    "its description": lambda c: captaincy.edit(c.user, c.mission, description=SECRET),
    "a milestone": lambda c: milestones.edit(c.user, c.step, description=SECRET),
    "a comment": lambda c: comments.post(c.user, c.mission, SECRET),
    "a resource": lambda c: resources.add(c.user, c.mission, title=SECRET, url="https://example.org", type="paper"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_the_button_publishes_what_its_page_listed_or_nothing(case, change):
    def press(page):
        return case.browser.post(f"{case.page}/release", Document(page).hidden_fields, follow=True).text

    earlier = case.browser.get(f"{case.page}/release").text
    change(case)
    before = public_now()
    later = press(earlier)
    assert "has changed since you read it" in later
    assert public_now() == before
    assert SECRET.lower() in later.lower()
    assert "The release is in review" in press(later)
    assert all(key in later for kind, key in public_now() - before if kind in ("theorem", "submission"))


def public_now():
    lessons = finding.visible_lessons(None)
    rows = {
        "theorem": visible_theorems(None),
        "submission": visible_submissions(None),
        "lesson": lessons,
        "reaction": finding.visible_reactions(None).filter(lesson__in=lessons),
        "rating": Rating.objects.filter(theorem__is_private=False),
        "claim": Claim.objects.filter(theorem__is_private=False),
    }
    return {(kind, str(pk)) for kind, found in rows.items() for pk in found.values_list("pk", flat=True)}


ROUTES = pytest.mark.parametrize("route", ["/missions/{0.pk}/make-public", "/theorems/{0.goal_id}/make-public"])


@ROUTES
def test_the_reply_lists_all_that_became_public(case, route):
    aside = case.private()
    for name in ("a failed attempt", "one on a public theorem", "a rating", "a claim"):
        CHANGES[name](case)
    make_failure(case.lemma, imports=[aside])
    for lesson in (case.learn(case.lemma), case.learn(case.lemma, aside), case.learn(make_theorem())):
        vote = {"value": 1, "theorem_id": case.lemma.pk}
        assert case.api.put(f"/lessons/{lesson}/reaction", vote).status_code < 300
    before = public_now()
    reply = case.api.post(route.format(case.mission)).json()
    listed = [("theorem", pk) for pk in reply["made_public"]] + [tuple(each.values()) for each in reply["also_public"]]
    assert sorted(listed) == sorted(public_now() - before)
    kinds = ["claim", "lesson", "rating", *["reaction"] * 2, *["submission"] * 3, *["theorem"] * 3]
    assert sorted(kind for kind, _ in listed) == kinds


@ROUTES
def test_history_from_the_private_time_stays_private(case, api, desk, route):
    stranger, history = api(UserFactory()), f"/theorems/{case.lemma.pk}/description-versions"
    editing.edit_description(case.user, case.lemma, SECRET)
    editing.edit_description(case.user, case.lemma, "Released.", reason=SECRET)
    lesson = case.learn(case.lemma)
    merged = case.api.post(
        "/lessons/merge", {"lesson_ids": [case.learn(case.lemma, text=n) for n in "ab"], "text": SECRET}
    )
    lessons = [lesson, merged.json()["id"]]
    for each in lessons:
        case.api.patch(f"/lessons/{each}", {"text": "Released.", "reason": SECRET})
    case.api.post(route.format(case.mission))
    assert stranger.get(history).json()["versions"] == []

    editing.edit_description(desk.user, case.lemma, "Edited in public.")
    case.api.patch(f"/lessons/{lesson}", {"text": "Edited in public."})
    versions = [(each["content"], each["is_original"]) for each in stranger.get(history).json()["versions"]]
    assert versions == [("Edited in public.", False), ("Released.", True)]
    assert [each["text"] for each in stranger.get(f"/lessons/{lesson}").json()["versions"]] == ["Edited in public."]
    for path in (history, *(f"/lessons/{each}" for each in lessons)):
        assert SECRET in case.api.get(path).text
        assert SECRET not in stranger.get(path).text + api(desk.user).get(path).text
    for row in (*case.lemma.description_versions.all(), *finding.visible_lessons(None)):
        assert SECRET not in desk.client.get(page_of(row), follow=True).text
