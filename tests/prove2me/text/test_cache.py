import time
from concurrent.futures import ThreadPoolExecutor

from prove2me.text import budget, cache
from tests.missions.factories import make_mission


def test_a_text_is_rendered_once_however_many_ask_at_once():
    rendered = []

    @cache.once
    def render(text):
        rendered.append(text)
        time.sleep(0.05)
        return text.upper()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(render, "aaaabbbb")) == list("AAAABBBB")
    assert (render("a"), sorted(rendered)) == ("A", ["a", "b"])


def test_a_page_typesets_up_to_its_budget_and_shows_the_rest_as_typed(api, client, monkeypatch):
    monkeypatch.setattr(budget, "CHARACTERS_PER_PAGE", 2500)
    mission = make_mission()
    for step in range(4):
        text = f"$x_{step}$ <b> {'a' * 1000}"
        mission.milestones.create(creator=mission.captain, title="Step", description=text, sort_order=step)
    for _ in range(2):
        page = client.get(f"/missions/{mission.pk}").text
        assert page.count("<math") == 2
        assert all(f"$x_{step}$ &lt;b&gt;" in page for step in (2, 3))
