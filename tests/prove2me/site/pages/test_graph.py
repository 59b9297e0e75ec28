import random
import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from prove2me.site.pages.graph import diagram, labels, layout
from tests.browser import chromium_at
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.queries import count_queries
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem
from theorems.curation.deprecation import set_deprecated
from theorems.graphs import outline


def drawn(reply):
    """The look of each shape, by the id that it links to."""
    svg = re.search(r"(?s)<svg.*</svg>", reply.text)[0]
    return {link["href"].split("/")[-1]: link["class"] for tag, link in Document(svg).elements if tag == "a"}


def looks(pairs):
    return {str(each.pk): look for each, look in pairs.items()}


def test_each_lemma_shows_its_state_and_an_unused_import_is_not_drawn(visit):
    goal, proved, refuted, dropped, waiting, ready, needless, unused = (make_theorem() for _ in range(8))
    make_proof(proved)
    dead = make_proof(goal, premises=[refuted, dropped, needless])
    sketch = make_proof(goal, premises=[proved, waiting], unused=[unused])
    make_proof(waiting, premises=[ready])
    make_proof(refuted, disprove=True)
    set_deprecated(dropped.creator, dropped, True)
    assert drawn(visit().get(f"/theorems/{goal.pk}")) == looks(
        {goal: "open root", proved: "good", refuted: "bad", dropped: "wait", waiting: "open", ready: "ready"}
        | {needless: "open", sketch: "open", dead: "bad"}
    )


def test_what_is_proved_folds_and_a_large_graph_starts_so(visit, monkeypatch):
    goal, done, under, left = (make_theorem() for _ in range(4))
    make_proof(under)
    make_proof(done, premises=[under])
    make_proof(goal, premises=[done, left])
    path = f"/theorems/{goal.pk}"
    assert len(drawn(visit().get(path))) == 4
    monkeypatch.setattr(diagram, "LARGE", 3)
    folded = visit().get(path)
    assert drawn(folded) == looks({goal: "open root", left: "ready"})
    assert "+ 1 proved" in folded.text
    assert "✓ 2 Proved" in folded.text
    assert len(drawn(visit().get(f"{path}?proved=shown"))) == 4


def test_a_wide_goal_fits_a_screen_and_lists_all_that_is_left(visit):
    goal, first = make_theorem(), make_theorem()
    make_proof(goal, premises=[first])
    few = count_queries(visit(), f"/theorems/{goal.pk}")
    goal = make_theorem()
    lemmas = [make_theorem(f"LibAnalytic.SieveBounds.remainder_estimate_{n}") for n in range(48)]
    make_proof(goal, premises=lemmas)
    assert count_queries(visit(), f"/theorems/{goal.pk}") == few
    pages = [visit().get(f"/theorems/{goal.pk}?left={number}").context for number in (1, 2, 3)]
    assert [theorem for page in pages for theorem, _ in page["leaves"]] == lemmas
    picture = pages[0]["diagram"].picture
    assert len(picture.lines) == 1
    assert picture.width <= layout.FRAME[0]
    assert picture.height <= layout.FRAME[1]
    assert [shape.label for shape in picture.blocks[1][0].shapes] == [[f"remainder_estimate_{n}"] for n in range(48)]


@pytest.mark.django_db(transaction=True)
def test_on_a_phone_a_tap_first_zooms_in_on_a_large_graph(live_server):
    goal = make_theorem()
    lemmas = [make_theorem(f"a_rather_long_name_for_a_remainder_estimate_{n}") for n in range(40)]
    make_proof(goal, premises=lemmas)
    with chromium_at(live_server.url) as browser:
        page, path = browser(viewport={"width": 360, "height": 740}, has_touch=True), f"/theorems/{lemmas[30].pk}"
        page.goto(f"/theorems/{goal.pk}")
        box = page.locator(f'.graph a[href="{path}"]')
        small = box.bounding_box()["width"]
        box.tap()
        assert box.bounding_box()["width"] > 2.5 * small
        expect(box).to_be_in_viewport()
        box.tap()
        page.wait_for_url(path)


def test_a_milestone_that_no_sketch_uses_is_drawn_and_left_to_prove(visit):
    used, apart, split, under, dropped = (make_theorem() for _ in range(5))
    mission = make_mission(milestones=[used, apart, split, dropped])
    make_proof(mission.goal, premises=[used])
    make_proof(split, premises=[under])
    set_deprecated(UserFactory(moderator=True), dropped, True)
    reply = visit().get(f"/missions/{mission.pk}")
    assert {theorem: leaf.closability for theorem, leaf in reply.context["leaves"]} == {used: 1, apart: 0, under: 1}
    assert reply.text.count('class="planned"') == 3


def test_the_root_is_drawn_on_top_even_in_a_cycle(db):
    goal, lemma = make_theorem(), make_theorem()
    make_proof(goal, premises=[lemma])
    make_proof(lemma, premises=[goal])
    (_, (_, above)), (_, (_, below)) = diagram.draw(None, [goal], []).picture.blocks
    assert above < below


def test_past_the_limit_a_theorem_says_how_many_lemmas_are_not_drawn(visit, monkeypatch):
    monkeypatch.setattr(outline, "MAX_THEOREMS", 3)
    goal = make_theorem()
    make_proof(goal, premises=[make_theorem() for _ in range(5)])
    reply = visit().get(f"/theorems/{goal.pk}")
    assert len(drawn(reply)) == 3
    assert "+ 3 more" in reply.text
    assert "nearest theorems are drawn" in reply.text


def test_a_lemma_says_what_uses_it(visit, user):
    notion = make_definition()
    lemma, goal, idle = make_theorem(imports=[notion]), make_theorem(), make_theorem()
    hidden = make_theorem(creator=user, private=True)
    make_proof(goal, premises=[lemma], unused=[notion])
    make_proof(idle, unused=[lemma])
    make_failure(idle, imports=[notion])
    make_proof(hidden, premises=[lemma])

    def listed(subject, key, reader=None):
        return set(visit(reader).get(f"/theorems/{subject.pk}").context[key])

    assert listed(lemma, "users") == {goal}
    assert listed(lemma, "users", user) == {goal, hidden}
    assert listed(notion, "users") == {lemma, goal}
    assert listed(lemma, "imports") == {notion}


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["A.B.one", "A.B.two"], ["one", "two"]),
        (["A.B.step", "A.C.step", "step"], ["B.step", "C.step", "step"]),
        (["A.remainder_estimate_for_blocks_1", "x" * 30], ["remainder_estimate_for_ blocks_1", f"{'x' * 24} xxxxxx"]),
    ],
)
def test_labels_drop_only_what_tells_nothing_apart(names, shown):
    assert [" ".join(lines) for lines in labels.labels_of(names).values()] == shown


def test_a_graph_is_drawn_inside_its_frame_with_no_box_on_another():
    chance = random.Random(1)
    boxes = [chance.choice([(18, 18), (90, 30), (600, 200)]) for _ in range(60)]
    lines = {tuple(chance.sample(range(60), 2)) for _ in range(90)}
    found = layout.arrange(boxes, lines)
    assert found.paths.keys() == lines
    placed = list(zip(found.corners, boxes, strict=True))
    for (x, y), (width, height) in placed:
        assert -1 <= x <= found.width - width + 1
        assert -1 <= y <= found.height - height + 1
    for (one, size), (other, other_size) in combinations(placed, 2):
        assert any(one[i] + size[i] <= other[i] or other[i] + other_size[i] <= one[i] for i in (0, 1))


def test_a_graph_that_would_take_minutes_is_given_up():
    # Chains, with long lines from the start of one to the ends of the others. None is a shortcut.
    tangle = {(box, box + 1) for box in range(1000) if box % 10 != 9}
    tangle |= {(10 * one, 10 * other + 9) for one in range(95) for other in range(95) if one != other}
    assert len(tangle) < layout.MAX_LINES
    assert layout.arrange([(90, 30)] * 1000, tangle) is None


def test_a_large_graph_leaves_out_its_shortcuts_even_with_a_cycle():
    chain = {(box, box + 1) for box in range(299)} | {(299, 298)}
    shortcuts = {(box, 297) for box in range(296)}
    assert layout.arrange([(90, 30)] * 300, chain | shortcuts).paths.keys() == chain
