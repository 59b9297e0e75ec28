"""A whole campaign: the API for captains and solvers, the admin for the moderator, and the real judge."""

from functools import partial

import pytest

from campaigns.models import Campaign, Entry
from missions.models import Mission, Proposal
from tests.campaigns.factories import TEMPLATE, make_campaign
from tests.factories import UserFactory
from tests.lean import Solver
from tests.missions.factories import make_mission
from tests.moderators import refusal
from theorems.models import Theorem

HUGE = "1234567890123456789012345678901234567891"
HEADER = "import Definitions.Def_gap"


def press_twice(work, press):
    """The first press asks the judge, and the second gets the answer."""
    assert "Press the button again" in refusal(press())
    work()
    return press()


@pytest.fixture
def foundation(solver, user):
    gap = solver.define("gap", "def gap : Int := 6")
    goal = solver.pose("gap_pos", ": 0 < gap", preamble=HEADER)
    gap, goal = (Theorem.objects.get(pk=each["theorem_id"]) for each in (gap, goal))
    return make_mission(user, goal=goal, others=[gap])


def test_a_campaign_from_its_foundation_on(api, work, desk, foundation):
    found = partial(desk.use, Campaign, "create", name="Small gaps", foundation=foundation.pk, **TEMPLATE)
    broken = partial(found, template_statement="theorem gap_bound : gab.x ≤ {{value}} := by sorry")
    assert "gab" in refusal(press_twice(work, broken))
    assert not Campaign.objects.exists()
    assert press_twice(work, found).status_code == 302
    ada, bob = (Solver(api(UserFactory(username=name)), work) for name in ("ada", "bob"))
    campaign = ada.client.get("/campaigns/small-gaps").json()
    assert campaign["template_preamble"] == HEADER

    def enter(captain, name, value, *, visibility="public", preamble=HEADER):
        draft = captain.client.post(
            "/mission-proposals", {"campaign_id": campaign["id"], "visibility": visibility}
        ).json()
        path, (gap, goal) = f"/mission-proposals/{draft['id']}", draft["items"]
        assert (draft["name"], draft["main_item_id"], gap["theorem_name"]) == (
            TEMPLATE["template_title"],
            goal["id"],
            "gap",
        )
        statement = goal["formal_statement"].replace("{{value}}", value).replace("gap_bound", name)
        captain.client.patch(
            f"{path}/items/{goal['id']}", {"theorem_name": name, "formal_statement": statement, "preamble": preamble}
        )
        for item in (gap, goal):
            captain.client.post(f"{path}/items/{item['id']}/confirm")
        assert captain.client.post(f"{path}/submit").json()["code"] == "unfilled_name"
        captain.client.patch(path, {"name": name})
        assert captain.client.post(f"{path}/submit").json()["code"] == "unfilled_item"
        captain.client.patch(f"{path}/items/{goal['id']}", {"theorem_title": name, "natural_language_statement": name})
        captain.client.post(f"{path}/items/{goal['id']}/confirm")
        captain.client.post(f"{path}/submit")
        work()
        return Proposal.objects.get(pk=draft["id"])

    def attest(proposal, value):
        return press_twice(work, partial(desk.decide, proposal, campaign_value=value))

    def prove(solver, proposal, value):
        goal = {"theorem_id": Mission.objects.get(proposal=proposal).goal_id}
        assert solver.prove(goal, f"{HEADER}\ntheorem solution : gap ≤ {value} := by decide")["status"] == "ACCEPTED"

    def state():
        shown, listed = ada.client.get("/campaigns/small-gaps").json(), ada.client.get("/campaigns").json()["campaigns"]
        assert listed[0].items() <= shown.items()
        timeline = [(each["attested_value"], each["mission"]["main_theorem"]["status"]) for each in shown["entries"]]
        assert shown["entry_count"] == len(timeline)
        rows = ada.client.get("/campaigns/small-gaps/leaderboard").json()["rows"]
        return (
            shown["latest_value"],
            shown["best_value"],
            timeline,
            {row["username"]: row["accepted_solutions"] for row in rows},
        )

    assert state() == (None, None, [], {})
    better, worse = enter(ada, "to_246", "246"), enter(bob, "gap_bound", HUGE)
    assert "record its value or drop" in refusal(desk.decide(better))
    assert "without a fraction" in refusal(desk.decide(better, campaign_value="246.0"))
    assert "gap ≤ (245 : Int)" in refusal(attest(better, "245"))
    assert not Mission.objects.filter(proposal=better).exists()
    assert attest(better, "246").status_code == attest(worse, HUGE).status_code == 302
    assert state() == (None, None, [("246", "Open"), (HUGE, "Open")], {})
    prove(bob, worse, HUGE)
    assert state() == (HUGE, HUGE, [("246", "Open"), (HUGE, "Proved")], {"bob": 1})
    prove(bob, better, "246")
    public = (HUGE, "246", [("246", "Proved"), (HUGE, "Proved")], {"bob": 2})
    assert state() == public

    hidden = enter(ada, "to_12", "12", visibility="private")
    prove(ada, hidden, "12")
    ada.client.post(f"/missions/{hidden.mission.pk}/make-public")
    assert state() == public
    assert attest(hidden, "12").status_code == 302
    final = ("12", "12", [*public[2], ("12", "Proved")], {"bob": 2, "ada": 1})
    assert state() == final
    mission = ada.client.get(f"/missions/{hidden.mission.pk}").json()
    assert mission["campaign"] == {"slug": "small-gaps", "name": "Small gaps", "attested_value": "12"}
    assert ada.client.patch(f"/missions/{mission['id']}", {"main_statement": foundation.goal_id}).status_code == 409

    cheat = enter(bob, "to_2", "2", preamble="def gap : Int := 1")
    assert "could not match" in refusal(attest(cheat, "2"))
    assert desk.decide(cheat, drop_campaign="on").status_code == 302
    assert "campaign" not in bob.client.get(f"/missions/{Mission.objects.get(proposal=cheat).pk}").json()
    assert state() == final

    assert "before the year" in refusal(desk.use(Entry.objects.get(value="12"), "backdate", recorded_at="0001-01-01"))
    desk.use(Entry.objects.get(value="12"), "backdate", recorded_at="2013-05-14")
    assert state()[:2] == (HUGE, "12")
    desk.use(Entry.objects.get(value="12"), "remove")
    assert state() == public


def test_attaching_compares_too_and_blames_a_broken_template(solver, work, desk, foundation):
    goal = solver.pose("above", ": Int.natAbs (-3) ≤ gap", preamble=HEADER)
    mission = make_mission(goal=Theorem.objects.get(pk=goal["theorem_id"]))
    template = TEMPLATE | {"template_statement": "theorem gap_bound : Int.natAbs {{value}} ≤ gab.x := by sorry"}
    campaign = make_campaign(foundation, "Signs", **template)

    def attach():
        desk.use(campaign, "attach", mission=mission.pk, value="-3")
        work()
        return desk.use(campaign, "attach", mission=mission.pk, value="-3")

    assert "template itself" in refusal(attach())
    mended = template | {"template_statement": template["template_statement"].replace("gab.x", "gap"), "name": "Signs"}
    edit = partial(desk.use, campaign, "edit", template_preamble=HEADER, **mended)
    assert "gab" in refusal(
        press_twice(work, partial(edit, template_statement=f"{template['template_statement']} -- a"))
    )
    assert press_twice(work, edit).status_code == 302
    assert attach().status_code == 302
    assert campaign.entries.get().value == "-3"
    assert "create a new campaign" in refusal(desk.use(campaign, "edit", template_preamble="", **mended))


def test_a_goal_whose_universes_stand_only_under_max_matches_its_template(solver, work, desk, foundation):
    claim = "(α : Type (max u v)) : α = α ∧ gap ≤"
    goal = solver.pose("wide", f"{claim} 7", preamble=f"{HEADER}\nuniverse u v")
    mission = make_mission(goal=Theorem.objects.get(pk=goal["theorem_id"]))
    template = TEMPLATE | {"template_statement": f"theorem gap_bound.{{u, v}} {claim} {{{{value}}}} := by sorry"}
    campaign = make_campaign(foundation, "Wide", **template)
    assert press_twice(work, partial(desk.use, campaign, "attach", mission=mission.pk, value="7")).status_code == 302
    assert campaign.entries.get().value == "7"
