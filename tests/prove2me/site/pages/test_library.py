import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from discussions import comments
from prove2me import waiting
from prove2me.site.pages.listing import annotated
from tests.documents import Document
from tests.factories import UserFactory
from tests.forms import Form, browser_of
from tests.missions.factories import make_mission
from tests.theorems.factories import make_definition, make_pending, make_proof, make_theorem


def test_a_message_stands_at_its_line_or_the_nearest():
    lines = annotated("a\r\nb\r\nc\r\n", [{"line": line} for line in (0, 2, 2, 9)])
    assert [[each["line"] for each in line.diagnostics] for line in lines] == [[0], [2, 2], [9]]


def test_only_a_pending_submission_is_held_for_its_verdict(visit):
    theorem = make_theorem()
    pending, judged = make_pending(theorem), make_proof(theorem)
    assert visit().get(f"/submissions/{pending.pk}")[waiting.HEADER] == str(pending.pk)
    assert waiting.HEADER not in visit().get(f"/submissions/{judged.pk}")


def test_search_pages_keep_the_query(visit, monkeypatch):
    monkeypatch.setattr("prove2me.site.pages.library.RESULTS_SHOWN", 1)
    wanted = {make_theorem(title="Prime gaps"), make_definition(title="Prime numbers")}
    make_theorem(title="Knots")
    first = visit().get("/search?q=prime")
    assert "?q=prime&page=2" in Document(first.text).values("href")
    assert {*first.context["results"], *visit().get("/search?q=prime&page=2").context["results"]} == wanted


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/search",
        "/my-missions",
        "/users/{user.pk}",
        "/theorems/{mission.goal_id}",
        "/missions/{mission.pk}",
        "/missions/{mission.pk}/discussion",
        "/proposals/{mission.proposal_id}",
    ],
)
def test_no_page_asks_once_per_row(visit, user, path):
    client, counts = visit(user), []
    for size in (1, 3):
        lemmas = [make_theorem(creator=user) for _ in range(size)]
        mission = make_mission(user, milestones=lemmas)
        for lemma in lemmas:
            make_proof(mission.goal, premises=[lemma], author=user)
            make_proof(make_theorem(), author=user)
            first = comments.post(user, mission, f"[a](p2m:theorem/{mission.goal_id})")
            comments.post(user, mission, "Yes.", parent_id=first.pk)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path.format(user=user, mission=mission)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_only_its_author_cancels_a_pending_submission(visit, user):
    submission, label = make_pending(make_theorem(), author=user), "Cancel this submission"
    path = f"/submissions/{submission.pk}"
    stranger = visit(UserFactory())
    assert label not in stranger.get(path).text
    assert "Only a submission" in stranger.post(f"{path}/cancel", follow=True).text
    page = Form(browser_of(user), path, label).double_click().text
    assert ("No verdict" in page, label in page, 'role="alert"' in page) == (True, False, False)
