import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from discussions import comments
from prove2me import waiting
from prove2me.site.pages import diagram
from prove2me.site.pages.library import annotated
from tests.documents import Document
from tests.missions.factories import make_mission
from tests.theorems.factories import make_definition, make_pending, make_proof, make_theorem
from theorems.graphs import drawing


def test_the_graph_links_each_node_and_colours_it_by_status(visit):
    notion = make_definition()
    goal, proved, refuted, unsolved = make_theorem(imports=[notion]), make_theorem(), make_theorem(), make_theorem()
    make_proof(proved)
    dead, sketch = make_proof(goal, premises=[refuted, unsolved]), make_proof(goal, premises=[proved, unsolved])
    make_proof(refuted, disprove=True)
    svg = re.search(r"<svg.*</svg>", visit().get(f"/theorems/{goal.pk}").text, re.DOTALL)[0]
    assert {link["href"]: link["class"] for tag, link in Document(svg).elements if tag == "a"} == {
        f"/theorems/{goal.pk}": "open root",
        f"/theorems/{notion.pk}": "plain",
        f"/theorems/{proved.pk}": "good",
        f"/theorems/{refuted.pk}": "bad",
        f"/theorems/{unsolved.pk}": "open",
        f"/submissions/{sketch.pk}": "open",
        f"/submissions/{dead.pk}": "bad",
    }


def test_the_root_is_drawn_on_top_even_in_a_cycle(db):
    goal, lemma = make_theorem(), make_theorem()
    make_proof(goal, premises=[lemma])
    make_proof(lemma, premises=[goal])
    drawn = diagram.draw_diagram(None, goal)
    heights = [y for _, (_, y) in drawn.shapes]
    assert 0 < heights[0] == min(heights) < max(heights) < drawn.height


def test_a_theorem_with_too_many_children_shows_some_and_says_so(db, monkeypatch):
    monkeypatch.setattr(drawing, "MAX_NODES", 4)
    monkeypatch.setattr(drawing, "PAGE_SIZE", 2)
    goal = make_theorem()
    make_proof(goal, premises=[make_theorem() for _ in range(4)])
    drawn = diagram.draw_diagram(None, goal)
    assert (len(drawn.shapes), drawn.is_partial) == (4, True)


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
