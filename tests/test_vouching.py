"""A confirmation, submission, approval or audit is of the text that was shown: each field changes in between."""

from types import SimpleNamespace

import pytest

from missions import captaincy, milestones
from missions.models import Mission, Review
from missions.proposals import drafting, items, launching, releases
from prove2me.moderation.records import page_of
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_field, make_mission, make_proposal
from tests.moderators import Desk, refusal
from tests.theorems.factories import make_proof, make_theorem
from theorems.curation import audits, editing, moderation
from theorems.models import Audit, Theorem

CHANGED = "has changed since you read it"
DRAFT = {"formal_statement": "theorem a : True := by sorry", "description": "It holds."}


def edit(**fields):
    return lambda case: editing.edit_theorem(case.owner, case.step, **fields)


WORDS = {"title": edit(title="New"), "description": edit(description="New."), "source": edit(source="New")}
READBACK = {"readback": lambda case: moderation.take_down_readback(UserFactory(moderator=True), case.step)}
WARNINGS = {
    "deprecated": edit(deprecated=True),
    "disproved": lambda case: make_proof(case.step, disprove=True),
    "flagged": lambda case: audits.audit(UserFactory(moderator=True), case.step, "flag"),
}
THEOREM = WORDS | READBACK | WARNINGS
MILESTONE = {
    "milestone title": lambda case: items.edit_milestone(case.proposal, case.item.pk, milestone_title="New"),
    "milestone text": lambda case: items.put_milestone(case.proposal, case.item.pk, case.step.title, "New."),
    "no milestone": lambda case: items.remove_milestone(case.proposal, case.item.pk),
}
DRAFT_FIELDS = {
    "name": "b",
    "title": "New",
    "preamble": "open Nat",
    "formal_statement": "theorem a : False := by sorry",
    "description": "New.",
    "source": "New",
    "readback": "New.",
    "readback_model": "another",
}
PITCH = {
    "name": lambda case: {"name": "New"},
    "pitch": lambda case: {"description": "New."},
    "type": lambda case: {"mission_type": "Textbook"},
    "fields": lambda case: {"field_ids": [make_field("Topology").pk]},
}
PLAN = {
    "visibility": lambda case: {"is_private": True},
    "goal": lambda case: {"goal_id": case.item.pk},
    "order": lambda case: {"item_order": case.proposal.item_order[::-1]},
}
PROPOSAL = {
    name: lambda case, change=change: drafting.edit(case.proposal, **change(case))
    for name, change in (PITCH | PLAN).items()
} | {
    "one item fewer": lambda case: items.remove(case.proposal, case.item.pk),
    "one item more": lambda case: items.add_reference(case.proposal, make_theorem()),
}


def each(changes):
    return pytest.mark.parametrize("change", changes.values(), ids=changes)


@pytest.fixture
def case(user):
    """A confirmed proposal whose milestone is its owner's published `step`, and its owner's browser."""
    step = make_theorem(creator=user)
    Theorem.objects.filter(pk=step.pk).update(readback="It is trivial.", readback_model="a model")
    step.refresh_from_db()
    proposal = make_proposal(user, milestones=[step])
    item, browser = proposal.items.get(theorem=step), Desk(user).client
    return SimpleNamespace(owner=user, step=step, proposal=proposal, item=item, browser=browser)


def form_on(browser, path):
    return Document(browser.get(path).text).hidden_fields


def confirm_all(proposal):
    items.confirm(proposal, dict.fromkeys(proposal.items.values_list("pk", flat=True)))


def assert_unconfirms_and_is_not_confirmed_unread(case, client, item, change):
    path, api_path = f"/proposals/{case.proposal.pk}", f"/mission-proposals/{case.proposal.pk}"
    case.proposal.items.filter(pk=item.pk).update(confirmed_digest="")
    form = form_on(case.browser, path)
    read = client.post(f"{api_path}/items/{item.pk}/confirm").json()
    assert read["confirmed"]
    change()
    assert CHANGED in case.browser.post(f"{path}/confirm", form, follow=True).text
    assert client.post(f"{api_path}/items/{item.pk}/confirm", {"digest": read["digest"]}).status_code == 409
    assert client.post(f"{api_path}/submit").json()["item_ids"] == [str(item.pk)]
    assert "All is confirmed" in case.browser.post(f"{path}/confirm", form_on(case.browser, path), follow=True).text


@each(WORDS | READBACK | MILESTONE)
def test_confirming_a_reference(case, api, change):
    assert_unconfirms_and_is_not_confirmed_unread(case, api(case.owner), case.item, lambda: change(case))


@pytest.mark.parametrize("field", DRAFT_FIELDS)
def test_confirming_a_draft(case, api, field):
    draft, _ = items.put_draft(case.proposal, "theorem", "a", **DRAFT, readback="Trivial.", readback_model="a model")
    changes = {"readback_model": "a model", field: DRAFT_FIELDS[field]}
    assert_unconfirms_and_is_not_confirmed_unread(
        case, api(case.owner), draft, lambda: items.edit_draft(case.proposal, draft.pk, **changes)
    )


@each(MILESTONE)
def test_a_milestone_s_text_counts_in_the_item_s_version(case, api, change):
    change(case)
    path = f"/mission-proposals/{case.proposal.pk}/items/{case.item.pk}/confirm"
    assert api(case.owner).post(path, {"version": case.item.version}).json()["code"] == "stale_version"


def test_sending_a_milestone_again_unchanged_keeps_its_confirmation(case):
    items.put_milestone(case.proposal, case.item.pk, case.step.title, case.step.description)
    item = case.proposal.items.get(pk=case.item.pk)
    assert (item.is_confirmed, item.version) == (True, case.item.version)


@each(PROPOSAL | THEOREM | MILESTONE)
def test_submitting(case, api, change):
    client, path, api_path = api(case.owner), f"/proposals/{case.proposal.pk}", f"/mission-proposals/{case.proposal.pk}"
    form, digest = form_on(case.browser, path), client.get(api_path).json()["digest"]
    change(case)
    confirm_all(case.proposal)
    assert CHANGED in case.browser.post(f"{path}/submit", form, follow=True).text
    assert client.post(f"{api_path}/submit", {"digest": digest}).json()["code"] == "changed_since_read"
    assert client.get(api_path).json()["status"] == "Draft"
    case.browser.post(f"{path}/submit", form_on(case.browser, path))
    assert client.get(api_path).json()["status"] in {"In review", "Private"}


def assert_is_not_approved_unread(desk, proposal, theorem, change):
    opinion = {f"opinion_{theorem.pk}": "confirm"}
    form = form_on(desk.client, page_of(proposal)) | opinion | {"decision": "approve", "report": "Splendid."}
    change()
    reply = desk.client.post(page_of(proposal), form)
    assert CHANGED in refusal(reply)
    assert "Splendid." in reply.text
    assert not any("checked" in field and field["value"] for _, field in Document(reply.text).elements)
    assert not Review.objects.exists()
    assert not Audit.objects.filter(decision="confirm").exists()
    assert desk.client.post(page_of(proposal), form | Document(reply.text).hidden_fields).status_code == 302
    assert Mission.objects.get().approved_at


@each(THEOREM)
def test_approving_a_proposal(case, desk, change):
    launching.submit(case.proposal)
    assert_is_not_approved_unread(desk, case.proposal, case.step, lambda: change(case))


@each(PITCH)
def test_approving_a_release(user, desk, change):
    mission = make_mission(user, private=True)
    milestones.create(user, mission, "A step", "Not stated yet.")
    releases.request(user, mission)
    assert_is_not_approved_unread(
        desk, mission.proposal, mission.goal, lambda: captaincy.edit(user, mission, **change(None))
    )


def test_a_proof_that_arrives_during_a_review_does_not_hold_it_up(case, desk):
    launching.submit(case.proposal)
    form = form_on(desk.client, page_of(case.proposal))
    make_proof(case.step)
    assert desk.client.post(page_of(case.proposal), form | {"decision": "approve"}).status_code == 302


@each(THEOREM)
def test_auditing(case, desk, change):
    path = desk.path(case.step, "audit")
    assert case.step.description in desk.client.get(path).text
    form = form_on(desk.client, path)
    change(case)
    assert CHANGED in refusal(desk.use(case.step, "audit", decision="confirm", **form))
    assert not Audit.objects.filter(decision="confirm").exists()
    assert desk.use(case.step, "audit", decision="confirm", **form_on(desk.client, path)).status_code == 302


@each(WORDS)
def test_an_older_audit_says_that_the_text_has_changed_and_shows_what_was_read(user, api, desk, change):
    step = make_theorem(creator=user, title="Old title", description="Old words.", source="Old book")
    client, path = api(UserFactory()), f"/theorems/{step.pk}"
    for decision in ("confirm", "flag"):
        audits.audit(desk.user, step, decision)
    assert {(audit["text_changed"], audit["text_read"]) for audit in client.get(path).json()["audits"]} == {
        (False, None)
    }
    assert "has changed" not in desk.client.get(path).text
    change(SimpleNamespace(owner=user, step=step))
    read = {"theorem_title": "Old title", "natural_language_statement": "Old words.", "source": "Old book"}
    assert [(audit["text_changed"], audit["text_read"]) for audit in client.get(path).json()["audits"]] == [
        (True, read)
    ] * 2
    assert "Its text has changed since." in client.get(f"{path}/brief").text
    assert ">Confirmed<" not in desk.client.get(path).text
    for page in (path, desk.path(step, "audit")):
        assert all(text in desk.client.get(page).text for text in ("has changed since this audit", *read.values()))


def test_what_is_taken_down_leaves_the_audits_too(user, api, desk):
    theorem = make_theorem(creator=user, title="Hushword", description="Hushword.", source="Hushword")
    audits.audit(desk.user, theorem, "confirm")
    editing.edit_description(user, theorem, "Harmless.")
    desk.use(theorem, "take_down_labels")
    desk.use(theorem.description_versions.get(editor=None), "take_down")
    reply = api(user).get(f"/theorems/{theorem.pk}")
    assert reply.json()["audits"][0]["text_changed"]
    assert "Hushword" not in reply.text
