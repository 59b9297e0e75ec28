"""A thing's status reads the same wherever it is named, and links lead where they say."""

import re

import pytest

from prove2me.site.pages.filters import votes, with_line_links
from tests.campaigns.factories import make_campaign, make_entry
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_mission, make_proposal
from tests.theorems.factories import make_failure, make_proof, make_theorem
from theorems.curation import deprecation


def badges(reply):
    return re.findall(r'<span class="badge \w+">([^<]+)</span>', re.sub(r"(?s)<figure.*</figure>", "", reply.text))


def deprecate(subject):
    deprecation.set_deprecated(UserFactory(moderator=True), subject, True)


def test_a_deprecated_goal_or_milestone_is_never_open(visit, user):
    step = make_theorem(creator=user)
    mission = make_mission(user, milestones=[step])
    campaign = make_campaign()
    make_entry(campaign, "1", mission)
    attempt = make_failure(mission.goal)
    deprecate(mission.goal)
    deprecate(step)
    for path in (
        f"/?q={mission.name}",
        "/my-missions",
        f"/missions/{mission.pk}",
        f"/theorems/{step.pk}",
        f"/submissions/{attempt.pk}",
        f"/users/{user.pk}",
        f"/campaigns/{campaign.slug}",
    ):
        shown = badges(visit(user).get(path))
        assert ("Deprecated" in shown, "Open" in shown) == (True, False), path


def test_a_mission_is_not_all_settled_while_its_goal_is_unproved(visit):
    step = make_theorem()
    mission = make_mission(milestones=[step])
    make_proof(step)
    deprecate(mission.goal)
    assert "1 of 2 theorems settled" in visit().get(f"/missions/{mission.pk}").text


def test_a_reference_shows_the_status_of_now_to_those_who_may_see_it(visit, user):
    lemma, secret, proved = make_theorem(), make_theorem(creator=user, private=True), make_theorem()
    sketch = make_proof(make_theorem(), premises=[lemma])
    make_proof(proved)
    deprecate(proved)
    text = f"[a](p2m:sketch/{sketch.pk}) [b](p2m:theorem/{secret.pk}) [c](p2m:theorem/{proved.pk})"
    path = f"/theorems/{make_theorem(description=text).pk}"
    assert "a Sketch accepted b Open c Proved Deprecated" in Document(visit(user).get(path).text).text
    make_proof(lemma, disprove=True)
    assert "a Dead sketch b c Proved Deprecated" in Document(visit().get(path).text).text
    deprecate(sketch)
    assert "a Deprecated b c" in Document(visit().get(path).text).text


def test_no_page_is_kept_for_the_back_button(visit):
    assert "no-store" in visit().get(f"/theorems/{make_theorem().pk}")["Cache-Control"]


def test_accounts_with_one_name_are_told_apart(visit):
    ada, other = UserFactory(username="Ada"), UserFactory(username="Ada")
    theorem = make_theorem(creator=UserFactory(username="Bo"))
    make_proof(theorem, author=ada)
    make_proof(theorem, author=other)
    text = " ".join(Document(visit().get(f"/theorems/{theorem.pk}").text).text.split())
    assert "Stated by Bo on" in text
    assert f"First proof by Ada#{str(ada.pk)[:6]}" in text
    assert f"Proof by Ada#{str(other.pk)[:6]}" in text


def test_a_verdict_links_the_lines_that_exist():
    assert with_line_links("line 2: <b> line 3", ["a", "b"]) == '<a href="#L2">line 2</a>: &lt;b&gt; line 3'


@pytest.mark.parametrize(("balance", "shown"), [(1, "1 vote"), (2, "2 votes"), (-1, "1 downvote")])
def test_votes(balance, shown):
    assert votes(balance) == shown


def test_a_tab_s_title_shows_no_latex(visit):
    assert "<title>Up to n² ·" in visit().get(f"/theorems/{make_theorem(title='Up to $n^2$').pk}").text


def test_logging_in_leads_back_to_the_page(visit):
    assert "/login?next=/search%3Fq%3Dprime" in Document(visit().get("/search?q=prime").text).values("href")
    assert "/login" in Document(visit().get("/register").text).values("href")


def test_each_list_has_its_own_pager(visit, user):
    make_mission(user)
    for _ in range(21):
        make_proposal(user)
    reply = visit(user).get("/my-missions?live=1")
    assert [link["href"] for _, link in Document(reply.text).elements if link.get("rel") == "next"] == [
        "?live=1&page=2"
    ]
    assert visit(user).get("/my-missions?live=2").context["proposals"].number == 1
