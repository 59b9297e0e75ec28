"""A proposal's drafts, through the real judge."""

from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from missions.models import Mission
from missions.proposals import items
from tests.factories import UserFactory
from tests.missions.factories import make_field, make_proposal
from tests.theorems.factories import make_pending, make_theorem, replace
from theorems.curation import removal
from theorems.models import Job, Module, Theorem
from theorems.publications import publication_job
from theorems.queue import jobs, sweeper


def definition(name, code, **fields):
    return {"kind": "definition", "definition_name": name, "definition": code} | fields


def theorem(name, claim, preamble="", **fields):
    text = {"formal_statement": f"theorem {name} : {claim} := by sorry", "natural_language_statement": name}
    return {"kind": "theorem", "theorem_name": name, "preamble": preamble} | text | fields


class Drafting:
    def __init__(self, client, *drafts, **pitch):
        """The last draft is the goal."""
        self.client = client
        pitch |= {"name": "Doubling", "mission_type": "Textbook", "field_ids": [make_field().pk]}
        self.path = f"/mission-proposals/{client.post('/mission-proposals', pitch).json()['id']}"
        ids = [self.put(draft) for draft in drafts]
        client.patch(self.path, {"main_item_id": ids[-1]})

    def put(self, draft):
        item_id = self.client.post(f"{self.path}/items", draft).json()["id"]
        self.client.post(f"{self.path}/items/{item_id}/confirm")
        return item_id

    def submit(self):
        reply = self.client.post(f"{self.path}/submit")
        assert reply.status_code == 202, reply.json()
        return reply.json()

    def read(self):
        return self.client.get(self.path).json()

    def outcomes(self):
        return [(item["outcome"]["status"], item["outcome"]["error_code"]) for item in self.read()["items"]]


@pytest.fixture
def client(api, user, starter):
    return api(user)


def take_a_turn(starter, judge):
    job = jobs.claim(starter.pk)
    jobs.finish(job, jobs.kinds[job.kind].run(job, judge))


def lose_worker():
    for step in (sweeper.sweep, lambda: None):
        Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
        step()


def test_drafts_import_each_other_and_what_is_published(client, solver, work):
    solver.define("One", "def one := 1")
    proposal = Drafting(
        client,
        definition("Two", "import Definitions.Def_One\ndef two := one + one", readback="Old.", readback_model="m"),
        definition("Four", "import Definitions.Def_Two\ndef four := two + two"),
        theorem("goal", "four = 4 * one", "import Definitions.Def_Four", readback="Four is 4.", readback_model="m"),
    )
    proposal.put(definition("Two", "import Definitions.Def_One\ndef two := 2 * one"))
    assert proposal.submit()["publishing"]
    assert client.patch(proposal.path, {"name": "Other"}).json()["code"] == "publishing"
    assert client.post(f"{proposal.path}/submit").status_code == 409
    work()
    shown = proposal.read()
    assert (shown["status"], shown["publishing"]) == ("In review", False)
    assert proposal.outcomes() == [("PUBLISHED", "")] * 3
    assert all(item["confirmed"] for item in shown["items"])
    published = [client.get(f"/theorems/{item['theorem_id']}").json() for item in shown["items"]]
    assert [each["readback"] for each in published] == ["", "", "Four is 4."]
    proof = "import Definitions.Def_Four\ntheorem solution : four = 4 * one := by decide"
    assert solver.prove(shown["items"][-1], proof)["status"] == "ACCEPTED"


def test_a_draft_that_fails_publishes_nothing_and_each_error_is_on_its_item(client, work):
    proposal = Drafting(
        client,
        theorem("early", "True", "import Definitions.Def_Good"),
        definition("Good", "def good := 1"),
        definition("Bad", "def bad : Nat := missing"),
        theorem("after_bad", "bad = 1", "import Definitions.Def_Bad"),
        theorem("goal", "good = 1", "import Definitions.Def_Good"),
        theorem("after_goal", "True", "import Theorems.Thm_goal"),
        visibility="private",
    )
    proposal.submit()
    work()
    codes = ["unknown_import", "withheld", "compile_error", "unknown_import", "withheld", "unproved_import"]
    assert proposal.outcomes() == [("FAILED", code) for code in codes]
    shown = proposal.read()
    assert "missing" in shown["items"][2]["outcome"]["error_message"]
    assert (shown["status"], shown["publishing"], shown["mission_id"]) == ("Draft", False, None)
    assert not Theorem.objects.exists()
    assert not Module.objects.exists()

    for index in (0, 2, 3, 5):
        client.delete(f"{proposal.path}/items/{shown['items'][index]['id']}")
    client.patch(proposal.path, {"main_item_id": shown["items"][4]["id"]})
    proposal.submit()
    work()
    assert proposal.read()["status"] == "Private"
    assert Mission.objects.get().goal.name == "goal"
    assert set(Theorem.objects.values_list("name", "is_private")) == {("Good", True), ("goal", True)}


@pytest.fixture
def queued(client):
    goal = theorem("goal", "two = 2", "import Definitions.Def_Two")
    proposal = Drafting(client, definition("Two", "def two := 2"), goal, visibility="private")
    proposal.submit()
    return proposal


def test_a_worker_that_dies_half_way_leaves_nothing_and_the_next_publishes_once(
    queued, starter, judge, work, monkeypatch
):
    take_a_turn(starter, judge)
    dying = jobs.claim(starter.pk)
    write = jobs.kinds[dying.kind].run(dying, judge)
    succeed = publication_job.succeed

    def die_at_the_goal(publication, *rest):
        if publication.name == "goal":
            raise SystemExit
        return succeed(publication, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(publication_job, "succeed", die_at_the_goal)
        with pytest.raises(SystemExit):
            jobs.finish(dying, write)
    assert not Theorem.objects.exists()
    assert queued.read()["publishing"]

    lose_worker()
    work()
    jobs.finish(dying, write)
    assert queued.outcomes() == [("PUBLISHED", "")] * 2
    assert (Theorem.objects.count(), Module.objects.count(), Mission.objects.count()) == (2, 2, 1)


def test_when_every_worker_dies_the_proposal_is_editable_again(queued, starter):
    for _ in range(jobs.MAX_ATTEMPTS):
        assert jobs.claim(starter.pk)
        lose_worker()
    assert queued.outcomes() == [("ERROR", "service_error")] * 2
    assert (queued.read()["status"], queued.read()["publishing"]) == ("Draft", False)
    assert queued.submit()["publishing"]


def test_a_name_taken_while_lean_ran_withholds_the_rest(queued, starter, judge):
    take_a_turn(starter, judge)
    job = jobs.claim(starter.pk)
    write = jobs.kinds[job.kind].run(job, judge)
    rival = make_theorem("goal")
    jobs.finish(job, write)
    assert queued.outcomes() == [("FAILED", "withheld"), ("FAILED", "name_taken")]
    assert (list(Theorem.objects.all()), Module.objects.count()) == ([rival], 1)


def test_other_accounts_go_between_drafts_and_nothing_is_published_meanwhile(queued, starter, judge, work):
    target = make_theorem()
    other = make_pending(target).job
    take_a_turn(starter, judge)
    assert jobs.claim(starter.pk) == other
    assert (list(Theorem.objects.all()), queued.read()["publishing"]) == ([target], True)
    work()
    assert queued.outcomes() == [("PUBLISHED", "")] * 2


def test_a_proposal_that_is_stopped_half_way_leaves_nothing(queued, starter, judge):
    take_a_turn(starter, judge)
    assert Module.objects.count() == 1
    assert not queued.client.delete(f"{queued.path}/check").json()["publishing"]
    assert queued.outcomes() == [("ERROR", "cancelled")] * 2
    assert (Module.objects.count(), jobs.claim(starter.pk)) == (0, None)
    assert queued.submit()["publishing"]


def test_an_import_that_is_removed_between_drafts_fails_the_launch(client, solver, starter, judge, work):
    solver.define("One", "def one := 1", private=True)
    two = definition("Two", "import Definitions.Def_One\ndef two := one + one")
    proposal = Drafting(client, two, theorem("goal", "two = 2", "import Definitions.Def_Two"), visibility="private")
    proposal.submit()
    take_a_turn(starter, judge)
    removal.remove_private(UserFactory(admin=True), starter, "One")
    work()
    assert proposal.outcomes() == [("FAILED", "unknown_import"), ("FAILED", "withheld")]


def test_an_import_that_is_replaced_between_drafts_fails_the_launch(client, solver, starter, judge, work):
    solver.define("One", "def one := 1", private=True)
    two = definition("Two", "import Definitions.Def_One\ndef two := one + one")
    goal = theorem("goal", "two = 2", "import Definitions.Def_Two\nimport Definitions.Def_One")
    proposal = Drafting(client, two, goal, visibility="private")
    proposal.submit()
    take_a_turn(starter, judge)
    replace(Theorem.objects.get(name="One"))
    work()
    assert (proposal.outcomes(), Theorem.objects.count()) == ([("FAILED", "unknown_import")] * 2, 1)


def test_an_agent_can_check_drafts_and_nothing_is_published(api, user, work):
    proposal, agent = make_proposal(user), api(user, agent=True)
    path, before = f"/mission-proposals/{proposal.pk}", Theorem.objects.count()

    def check(claim):
        items.put_draft(proposal, "definition", "notion", preamble="def notion := 1")
        text = {"preamble": "import Definitions.Def_notion", "description": "It holds."}
        items.put_draft(proposal, "theorem", "tried", formal_statement=f"theorem tried : {claim} := by sorry", **text)
        assert agent.post(f"{path}/check").json()["publishing"]
        work()
        shown = agent.get(path).json()
        assert (shown["status"], shown["publishing"], Theorem.objects.count()) == ("Draft", False, before)
        return [item["outcome"] and item["outcome"]["error_code"] for item in shown["items"][1:]]

    assert check("notion = nonsense") == [None, "compile_error"]
    assert check("notion = 1") == [None, None]
    proposal.fields.clear()
    assert agent.post(f"{path}/check").json()["code"] == "no_field"


def test_a_check_records_findings_until_the_code_changes(client, work):
    goal = theorem("halved", "∀ n, half n * 2 = n", "import Definitions.Def_half")
    drafting = Drafting(client, definition("half", "def half (n : Nat) := n / 2"), goal)
    client.post(f"{drafting.path}/check")
    work()
    (finding,) = drafting.read()["items"][1]["findings"]
    assert (finding["kind"], finding["counterexample"]) == ("false", "n = 1")
    drafting.put(definition("half", "def half (n : Nat) := n"))
    assert drafting.read()["items"][1]["findings"] == []


def test_findings_block_nothing_and_show_on_the_audit_and_review_pages(client, user, work, desk):
    drafting = Drafting(client, theorem("halved", "∀ n : Nat, n / 2 * 2 = n"))
    proposal_id = drafting.submit()["id"]
    work()
    owner = Client()
    owner.force_login(user)
    audit = owner.get(reverse("proposal", args=[proposal_id]))
    review = desk.client.get(reverse("admin:missions_proposal_change", args=[proposal_id]))
    assert all("It fails for <code>n = 1</code>" in page.text for page in (audit, review))
