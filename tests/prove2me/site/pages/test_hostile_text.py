"""Everything that a user can write is hostile here, and every page that shows it must keep it as text."""

from urllib.parse import quote

import pytest

from campaigns import collections
from discussions import comments
from discussions.memory.lessons import writing
from missions import resources
from missions.proposals import items
from prove2me.accounts.tokens import Access
from prove2me.moderation.records import page_of
from tests.campaigns.factories import make_campaign, make_entry
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_field, make_mission, make_submitted, send_back
from tests.projects.factories import make_piece, make_project, make_push, reported
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import make_environment, make_pending, make_proof, make_theorem
from theorems import claims
from theorems.curation import ratings
from theorems.models import Submission, Theorem, Verdict

BRIEF = "\"'><evil onevil=1>"
HOSTILE = rf"</title></textarea></svg>{BRIEF} $\text{{<evil>}}$ $\x{BRIEF}$ [a](javascript:evil) {{{{7}}}} \N"
URL = f"https://example.org/{BRIEF.replace(' ', '/')}"


@pytest.fixture
def villain(db):
    profile = dict.fromkeys(["bio", "affiliation", "location"], HOSTILE)
    return UserFactory(username=BRIEF, social_links=[URL], **profile)


@pytest.fixture
def paths(villain):
    make_environment(display_name=HOSTILE, is_default=True)
    text = {"creator": villain, **dict.fromkeys(["title", "description", "source"], HOSTILE)}
    goal, lemma = make_theorem(**text), make_theorem("lemma'", **text)
    sketch = make_proof(goal, author=villain, premises=[lemma], explanation=HOSTILE)
    failure = make_pending(lemma, author=villain)
    diagnostics = [{"severity": "error", "line": 1, "message": HOSTILE}]
    verdict = Verdict.objects.create(submission=failure, status="CE", error_message=HOSTILE, diagnostics=diagnostics)
    Submission.objects.filter(pk=failure.pk).update(status="CE", verdict=verdict)
    Theorem.objects.update(readback=HOSTILE, readback_model=HOSTILE, tags=[BRIEF])
    ratings.rate(villain, [(goal.pk, 1, HOSTILE)])

    pitch = {"description": HOSTILE, "field_ids": [make_field(HOSTILE).pk], "goal": goal, "milestones": [lemma]}
    mission = make_mission(villain, name=HOSTILE, **pitch)
    first = comments.post(villain, mission, f"{HOSTILE} [a](p2m:theorem/{goal.pk})")
    comments.post(villain, mission, HOSTILE, parent_id=first.pk)
    resources.add(villain, mission, title=HOSTILE, url=URL, type="paper", description=HOSTILE)
    proposal = make_submitted(villain, name=f"{HOSTILE} II", **pitch)
    send_back(proposal, HOSTILE, audits={goal.pk: ("flag", HOSTILE)})
    draft = dict.fromkeys(["title", "description", "readback", "readback_model"], HOSTILE)
    items.put_draft(proposal, "definition", "notion", preamble=f"def notion := 0 -- {HOSTILE}", **draft)
    campaign = make_campaign(mission, HOSTILE, description=HOSTILE)
    make_entry(campaign, "1", mission)
    collection = collections.create(UserFactory(moderator=True), HOSTILE, HOSTILE, villain.pk)
    claims.take_claim(villain, goal, 30, HOSTILE, BRIEF)
    writing.write(Access(villain, None), HOSTILE, [goal.pk])
    in_review = make_submitted(villain, name=f"{HOSTILE} III", **pitch)
    project = make_project(villain, name=HOSTILE)
    piece = make_piece(project, file=HOSTILE)
    make_push(project, status="DONE", commit=BRIEF, declarations=[reported(piece, "refused", HOSTILE)])
    make_push(project, status="FAILED", error_message=HOSTILE)
    make_team(villain, name=BRIEF)
    own = make_theorem(private=True, **text)
    unreleased = make_mission(villain, name=f"{HOSTILE} IV", private=True, goal=own)
    villain.is_superuser = True
    villain.save()

    return [
        *(
            f"/{kind}{end}"
            for kind, each in (("campaigns", campaign), ("collections", collection))
            for end in ("", f"/{each.slug}")
        ),
        *map(page_of, (in_review, mission, goal, failure, first, villain, campaign)),
        *(f"/{page}{query}" for page in ("", "search", "users") for query in ("", f"?q={quote(BRIEF)}")),
        *(f"/missions/{mission.pk}{tab}" for tab in ("", "/discussion", "/resources", "/leaderboard")),
        *(f"/submissions/{each.pk}" for each in (sketch, failure)),
        f"/search?tags={quote(BRIEF)}",
        f"/confirm?email={quote(BRIEF)}",
        f"/theorems/{goal.pk}",
        f"/users/{villain.pk}",
        f"/proposals/{proposal.pk}",
        f"/proposals/{unreleased.proposal_id}/release",
        "/projects",
        *(f"/projects/{project.pk}{end}" for end in ("", f"?file={quote(HOSTILE)}", "/make-public")),
        f"/theorems/{piece.theorem_id}",
        *(f"/theorems/{own.pk}/{step}" for step in ("share", "make-public", "delete")),
        "/my-missions",
        "/profile",
        first.get_absolute_url(),
        f"{first.get_absolute_url()}/edit",
    ]


def test_it_stays_text_on_every_page(visit, villain, paths):
    client = visit(villain)
    for path in paths:
        reply = client.get(path)
        assert reply.status_code == 200, path
        page = Document(reply.text)
        assert BRIEF in page.text, path
        assert "evil" not in page.tags, path
        assert not [name for name, _ in page.attributes if name.startswith("on")], path
        assert all(
            href.startswith(("/", "../do/", "#", "?", "https://example.org/")) for href in page.values("href")
        ), path
        assert all(source.startswith(("/static/", "/admin/jsi18n/")) for source in page.values("src")), path
