"""Moderators' decisions, on proposals and on releases."""

from functools import partial
from uuid import uuid4

import pytest
from django.db import IntegrityError, transaction

from missions import milestones
from missions.models import Mission, Proposal, Review
from missions.proposals import releases, reviews
from prove2me.errors import ApiError
from tests.concurrency import at_once
from tests.factories import UserFactory
from tests.missions.factories import approve, make_mission, make_proposal, make_submitted, send_back
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import make_definition, make_pending, make_proof, make_theorem
from theorems.curation.deprecation import set_deprecated
from theorems.models import Audit, Theorem


@pytest.fixture
def moderator(db):
    return UserFactory(moderator=True)


def refusal(action, *arguments, **options):
    """The error's code, or None if there is none."""
    try:
        action(*arguments, **options)
    except ApiError as error:
        return error.code
    return None


def test_send_back_correction_and_approval(api, user, moderator):
    client, first, second = api(user), make_theorem(title="First"), make_theorem(title="Second")
    proposal = make_submitted(user, milestones=[first, second])
    path = f"/mission-proposals/{proposal.pk}"
    assert client.get("/missions").json()["total"] == 0

    seen = reviews.access_dossier(moderator, proposal.pk).digest
    send_back(proposal, "Swap them.", moderator, audits={first.pk: ("flag", "Vacuous."), second.pk: ("confirm", "")})
    shown = client.get(path).json()
    assert shown["status"] == "Changes requested"
    assert [[flag["comment"] for flag in item["flags"]] for item in shown["items"]] == [["Vacuous."], [], []]
    assert refusal(reviews.access_dossier, moderator, proposal.pk) == "not_found"

    client.patch(path, {"name": "Mended", "item_order": shown["item_order"][::-1]})
    assert client.post(f"{path}/submit").json()["status"] == "In review"
    assert refusal(reviews.decide, moderator, proposal.pk, seen, "approve") == "changed_since_read"
    dossier = reviews.access_dossier(moderator, proposal.pk)
    assert (dossier.theorems, dossier.is_release) == ([dossier.goal, second, first], False)
    assert [each.report for each in dossier.earlier_rounds] == ["Swap them."]

    approve(proposal, moderator)
    shown = client.get(path).json()
    assert shown["status"] == "Reviewed"
    assert [(each["decision"], each["report"], each["reviewer"]) for each in shown["reviews"]] == [
        ("approve", "", moderator.username),
        ("request_changes", "Swap them.", moderator.username),
    ]
    stranger, mission = api(UserFactory()), f"/missions/{shown['mission_id']}"
    assert stranger.get(mission).json().items() >= {"name": "Mended", "visibility": "public"}.items()
    assert [each["title"] for each in stranger.get(f"{mission}/milestones").json()["milestones"]] == ["Second", "First"]
    with pytest.raises(IntegrityError), transaction.atomic():
        Review.objects.update(report="Rewritten.")


def test_the_queue_holds_what_was_submitted_oldest_first(user, moderator):
    first, draft, mission = make_submitted(), make_proposal(), make_mission(user, private=True)
    last = make_submitted()
    assert list(reviews.queue(moderator)) == [first, last]
    for hidden in (draft, mission.proposal):
        assert refusal(reviews.access_dossier, moderator, hidden.pk) == "not_found"
        assert refusal(approve, hidden) == "not_found"
    releases.request(user, mission)
    assert list(reviews.queue(moderator)) == [first, last, mission.proposal]
    assert refusal(reviews.queue, user) == "not_moderator"


def test_an_owner_of_its_team_does_not_review_a_release(user, moderator):
    colleague = UserFactory(moderator=True)
    team = make_team(moderator, user, colleague)
    mission = make_mission(user, private=True, team_id=team.pk, goal=make_theorem(creator=user, team=team))
    releases.request(moderator, mission)
    assert refusal(approve, mission.proposal, moderator) == "own_proposal"
    assert refusal(approve, mission.proposal, colleague) is None


def test_a_proposal_for_a_campaign_that_is_gone_is_approved_as_an_ordinary_one(user):
    proposal = make_submitted(user)
    Proposal.objects.update(campaign_id=uuid4())
    approve(proposal)
    assert (proposal.status, proposal.campaign_id) == (Proposal.Status.REVIEWED, None)


def test_refused_decisions_leave_nothing(user, moderator):
    proposal = make_submitted(moderator, name="Wanted")
    flag = {proposal.goal.theorem_id: ("flag", "No.")}
    assert refusal(approve, proposal, user) == "not_moderator"
    assert refusal(approve, proposal, moderator) == "own_proposal"
    assert refusal(send_back, proposal, " ") == "report_missing"
    assert refusal(approve, proposal, audits={make_theorem().pk: ("flag", "No.")}) == "unknown_item"
    assert refusal(approve, proposal, campaign_value="3") == "no_campaign"
    rival = make_mission(name="wanted")
    assert refusal(approve, proposal, audits=flag) == "name_taken"
    assert (Mission.objects.get(), Audit.objects.count(), proposal.reviews.count()) == (rival, 0, 0)
    send_back(proposal)
    assert refusal(approve, proposal) == refusal(send_back, rival.proposal) == "not_in_review"


def test_an_admin_may_review_their_own(db):
    admin = UserFactory(admin=True)
    assert approve(make_submitted(admin), admin).reviewer == admin


@pytest.mark.django_db(transaction=True)
def test_two_moderators_deciding_at_once_yield_one_decision():
    proposal = make_submitted()
    seen = reviews.access_dossier(UserFactory(moderator=True), proposal.pk).digest
    decide = partial(refusal, reviews.decide, proposal_id=proposal.pk, digest_seen=seen, report="Why.")
    decisions = [partial(decide, UserFactory(moderator=True), decision=each) for each in Review.Decision.values * 2]
    assert sorted(at_once(*decisions), key=str) == [None, *["not_in_review"] * 3]
    assert Mission.objects.count() == (Review.objects.get().decision == "approve")


@pytest.mark.django_db(transaction=True)
def test_of_two_namesakes_approved_at_once_one_is_launched():
    approvals = [partial(refusal, approve, make_submitted(name="Same"), UserFactory(moderator=True)) for _ in range(2)]
    assert set(at_once(*approvals)) == {None, "name_taken"}
    assert Mission.objects.count() == 1


def test_a_release_publishes_what_the_mission_needs_and_waits_for_approval(api, user, moderator):
    own = {"creator": user, "private": True}
    notion, premise, step, dropped = make_definition(**own), *(make_theorem(**own) for _ in range(3))
    mission = make_mission(user, private=True, milestones=[step], others=[notion, dropped])
    make_proof(step, premises=[premise])
    milestone = milestones.create(user, mission, "Dropped", "Later.", theorem_id=dropped.pk)
    milestones.edit(user, milestone, theorem_id=None)
    client, stranger, path = api(user), api(UserFactory()), f"/missions/{mission.pk}"

    asked = client.post(f"{path}/make-public").json()
    assert set(asked["made_public"]) == {str(each.pk) for each in (notion, premise, step, mission.goal)}
    assert (asked["visibility"], bool(asked["release_requested_at"])) == ("private", True)
    assert stranger.get(path).status_code == 404
    dossier = reviews.access_dossier(moderator, mission.proposal_id)
    assert (dossier.theorems, dossier.is_release) == ([notion, step, mission.goal], True)
    frozen = [
        client.post(f"{path}/make-public"),
        client.patch(path, {"main_statement": dropped.pk}),
        client.post(f"{path}/milestones", {"title": "A", "milestone_description": "B"}),
        client.patch(f"/milestones/{milestone.pk}", {"theorem_id": dropped.pk}),
        client.delete(f"/milestones/{milestone.pk}"),
    ]
    assert {(reply.status_code, reply.json()["code"]) for reply in frozen} == {(409, "release_pending")}

    send_back(mission.proposal)
    assert client.patch(path, {"name": "Mended"}).json()["release_requested_at"] is None
    assert client.post(f"{path}/make-public").json()["made_public"] == []
    approve(mission.proposal)
    shown = stranger.get(path).json()
    assert (shown["name"], shown["visibility"], shown["progress"]["theorems"]) == ("Mended", "public", 3)
    assert mission.proposal.status == "Reviewed"
    assert list(Theorem.objects.filter(is_private=True)) == [dropped]
    history = f"/milestones/{milestone.pk}/history"
    assert stranger.get(history).json()["events"] == []
    assert client.get(history).json()["events"][0]["old_values"] == {"theorem_id": str(dropped.pk)}


def test_a_release_shows_nothing_that_was_tidied_away_before_it(api, user, desk):
    mission, theorem = make_mission(user, private=True), make_theorem()
    kept = milestones.create(user, mission, "Hushword", "A plan.")
    milestones.edit(user, kept, title="A step")
    milestones.delete(user, milestones.create(user, mission, "Hushword", "B.", theorem_id=theorem.pk), "Hushword")
    releases.request(user, mission)
    approve(mission.proposal)
    milestones.edit(user, kept, description="Another plan.")
    paths = [f"/milestones/{kept.pk}/history", f"/theorems/{theorem.pk}/brief"]
    assert all("Hushword" in api(user).get(path).text for path in paths)
    shown = [api(UserFactory()).get(path).text for path in paths]
    shown += [desk.client.get(f"/admin/missions/{rows}/").text for rows in ("milestone", "milestoneevent")]
    assert not any("Hushword" in text for text in shown)
    assert "Another plan." in shown[0]


def test_a_definition_that_stayed_private_is_not_among_a_releases_changes(user, desk):
    secret = make_definition("Hushword", creator=user, private=True)
    mission = make_mission(user, private=True, others=[secret])
    set_deprecated(user, secret, True)
    releases.request(user, mission)
    send_back(mission.proposal)
    releases.request(user, mission)
    set_deprecated(user, secret, False)
    page = desk.client.get(f"/admin/missions/proposal/{mission.proposal_id}/change/").text
    assert "Changes since round 1" in page
    assert "Hushword" not in page
    assert "Hushword" not in str(send_back(mission.proposal).texts_read)


def test_a_release_that_was_edited_since_the_moderator_read_it_is_not_approved(api, user, moderator):
    mission = make_mission(user, private=True)
    releases.request(user, mission)
    seen = reviews.access_dossier(moderator, mission.proposal_id).digest
    api(user).patch(f"/missions/{mission.pk}", {"description": "Unread."})
    assert refusal(reviews.decide, moderator, mission.proposal_id, seen, "approve") == "changed_since_read"
    approve(mission.proposal)
    assert api(user).get(f"/missions/{mission.pk}").json()["release_requested_at"] is None


def test_a_release_is_refused_whole_and_only_a_person_withdraws_one(api, user):
    blocked, mission = make_mission(user, private=True), make_mission(user, private=True)
    make_pending(blocked.goal)
    assert refusal(releases.request, user, blocked) == "submission_pending"
    assert not Mission.objects.get(pk=blocked.pk).awaits_release
    withdraw = f"/missions/{mission.pk}/withdraw-release"
    assert api(user).post(withdraw).status_code == 409
    releases.request(user, mission)
    assert api(user, agent=True).post(withdraw).status_code == 403
    assert api(user).post(withdraw).json()["release_requested_at"] is None
    assert refusal(approve, mission.proposal) == "not_in_review"
    assert mission.proposal.status == "Private"


def test_deleting_a_private_mission_reopens_its_proposal(api, user):
    mission = make_mission(user, private=True)
    releases.request(user, mission)
    assert api(user).delete(f"/missions/{mission.pk}").status_code == 204
    path = f"/mission-proposals/{mission.proposal_id}"
    assert api(user).get(path).json().items() >= {"status": "Changes requested", "mission_id": None}.items()
    assert api(user).post(f"{path}/submit").json()["status"] == "Private"
    assert Mission.objects.get().goal == mission.goal
