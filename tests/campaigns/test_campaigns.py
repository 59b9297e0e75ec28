import pytest

from campaigns import comparing
from campaigns.models import Campaign
from missions import moderation
from prove2me.errors import Invalid, Unavailable
from tests.campaigns.factories import TEMPLATE, make_campaign, make_entry, pass_templates
from tests.missions.factories import make_mission, make_proposal
from tests.moderators import refusal
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_environment, make_proof, make_theorem
from theorems.queue import jobs


def test_the_template_sets_what_a_proposal_may_not(api, user):
    campaign = make_campaign()
    body = {"campaign_id": campaign.pk, "visibility": "private", "name": "Mine"}
    assert api(user).post("/mission-proposals", body | {"env": "x"}).json()["code"] == "set_by_campaign"
    shown = api(user).post("/mission-proposals", body).json()
    assert (shown["name"], shown["visibility"], len(shown["fields"])) == ("Mine", "private", 1)
    assert (
        shown["campaign"]["template_statement"] == shown["items"][-1]["formal_statement"] == campaign.template_statement
    )
    assert api(user).patch(f"/mission-proposals/{shown['id']}", {"campaign_id": None}).json()["campaign"] is None


def test_a_closed_campaign_is_read_and_not_entered(api, user, desk):
    campaign, proposal = make_campaign(), make_proposal(user)
    desk.use(campaign, "close")
    assert api(user).get(f"/campaigns/{campaign.slug}").json()["status"] == "closed"
    assert api(user).post("/mission-proposals", {"campaign_id": campaign.pk}).status_code == 400
    assert api(user).patch(f"/mission-proposals/{proposal.pk}", {"campaign_id": campaign.pk}).status_code == 400


@pytest.mark.parametrize(("direction", "best"), [("lower", "-10"), ("higher", f"9.{'0' * 40}1")])
def test_values_compare_as_exact_numbers_and_only_when_proved_and_listed(api, user, desk, direction, best):
    campaign = make_campaign(value_type="real", value_direction=direction)
    for value in ("9", "-10", f"9.{'0' * 40}1", "-9.50"):
        make_proof(make_entry(campaign, value).mission.goal)
    make_proof(make_entry(campaign, "100").mission.goal, disprove=True)
    spam = make_entry(campaign, "-100").mission
    make_proof(spam.goal)
    moderation.set_listed(desk.user, spam, listed=False)
    shown = api(user).get(f"/campaigns/{campaign.slug}").json()
    assert (shown["best_value"], shown["latest_value"], shown["entry_count"]) == (best, "-9.50", 5)


@pytest.mark.parametrize("value", ["", "1e3", "+1", "01", "1.", ".5", "1\n", "٣", "1 ∨ True", "9" * 1001])
def test_a_value_is_a_plain_decimal_and_never_lean(desk, value):
    with pytest.raises(Invalid, match="plain decimal"):
        comparing.request(desk.user, make_campaign(value_type="real"), make_theorem(), value)


def test_an_entry_is_in_the_foundation_s_environment(desk):
    with pytest.raises(Invalid, match="must be in"):
        comparing.request(desk.user, make_campaign(), make_theorem(environment=make_environment()), "1")


def test_founding_refuses_what_could_not_work(desk):
    def found(**changes):
        values = TEMPLATE | {"name": "Gaps", "foundation": make_mission().pk} | changes
        return desk.use(Campaign, "create", **values)

    assert "needs {{value}}" in refusal(found(template_statement="theorem gap_bound : True := sorry"))
    assert "statement alone" in refusal(found(template_preamble="def x := {{value}}"))
    assert "No public mission" in refusal(found(foundation=make_mission(private=True).pk))
    assert "Lean identifier" in refusal(found(template_theorem="gap {{value}}"))
    assert "Press the button again" in refusal(found())
    assert not Campaign.objects.exists()
    pass_templates()
    assert found().status_code == 302
    assert "exists" in refusal(found())


def test_a_campaign_without_entries_can_be_deleted(user, desk):
    unused, used = make_campaign(), make_campaign()
    make_entry(used, "1")
    proposal = make_proposal(user, campaign_id=unused.pk)
    assert [desk.use(each, "delete").status_code for each in (unused, used)] == [302, 403]
    proposal.refresh_from_db()
    assert (Campaign.objects.get(), proposal.campaign_id) == (used, None)


def test_a_fault_of_the_server_is_no_mismatch(user):
    campaign, goal = make_campaign(), make_theorem()
    comparing.request(user, campaign, goal, "1")
    job = jobs.claim(goal.environment_id)
    job.attempts = jobs.MAX_ATTEMPTS
    jobs.retry(job)
    comparing.request(user, campaign, goal, "1")
    with pytest.raises(Unavailable) as failure:
        comparing.require_same(campaign, goal, "1")
    assert failure.value.code == "service_error"
    assert jobs.claim(goal.environment_id), "it is asked again"


def test_queries_do_not_grow(api, user):
    assert_queries_do_not_grow(api(user), "/campaigns", lambda: make_entry(make_campaign(), "1"))
    campaign = make_campaign()
    assert_queries_do_not_grow(api(user), f"/campaigns/{campaign.slug}", lambda: make_entry(campaign, "1"))
