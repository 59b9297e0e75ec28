import pytest

from tests.documents import Document
from tests.factories import UserFactory
from tests.forms import Form, browser_of
from tests.missions.factories import make_mission
from tests.prove2me.teams.factories import make_team
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_definition, make_pending, make_proof, make_theorem
from theorems.models import Theorem

pytestmark = pytest.mark.usefixtures("visit")
CHANGED = "has changed since you read it"


def offered(user, theorem):
    page = browser_of(user).get(f"/theorems/{theorem.pk}").text
    return {step for step in ("share", "make-public", "delete") if f"/theorems/{theorem.pk}/{step}" in page}


def listed(page):
    return Document(page.text.partition("</form>\n  </div>")[2]).text


def test_each_step_is_offered_to_whoever_may_take_it(user):
    own = make_theorem(creator=user, private=True)
    assert offered(user, own) == {"make-public", "delete"}
    author, member = UserFactory.create_batch(2)
    teams = make_theorem(creator=author, team=make_team(user, author, member))
    assert offered(user, own) == {"share", "make-public", "delete"}
    assert [offered(each, teams) for each in (user, author, member)] == [{"make-public", "delete"}, {"delete"}, set()]
    assert offered(user, make_theorem(creator=user)) == set()


def test_sharing_gives_the_team_what_the_page_listed_or_nothing(user):
    team, mine = make_team(user), {"creator": user, "private": True}
    notion = make_definition("notion", **mine)
    theorem, apart = make_theorem(imports=[notion], **mine), make_theorem("apart", **mine)
    mission = make_mission(user, name="Gaps", private=True, goal=make_theorem("beside", imports=[notion], **mine))
    client = browser_of(user)
    form = Form(client, f"/theorems/{theorem.pk}/share", "Share all this")
    make_theorem("later", imports=[notion], **mine)

    page = form.send(team_id=team.pk)
    assert (CHANGED in page.text, Theorem.objects.filter(team=team).count()) == (True, 0)
    assert [name in listed(page) for name in ("notion", "beside", "Gaps", "later", "apart")] == [True] * 4 + [False]
    assert "belongs to the team Lab" in Form(client, page, "Share all this").double_click(team_id=team.pk).text
    mission.refresh_from_db()
    assert (mission.team, list(Theorem.objects.filter(team=None))) == (team, [apart])


def test_a_refusal_to_share_says_why(user):
    team, theorem = make_team(user), make_theorem(creator=user, private=True)
    make_pending(theorem)
    form = Form(browser_of(user), f"/theorems/{theorem.pk}/share", "Share all this")
    assert "wait for its verdict" in form.send(team_id=team.pk).text
    assert form.send(team_id=make_team(UserFactory()).pk).status_code == 404


def test_making_public_publishes_what_the_page_listed_or_nothing(user):
    theorem, lemma = (make_theorem(name, creator=user, private=True) for name in ("goal", "helper"))
    client = browser_of(user)
    form = Form(client, f"/theorems/{theorem.pk}/make-public", "Make all this public")
    make_proof(theorem, premises=[lemma])
    page = form.send()
    assert (CHANGED in page.text, "helper" in listed(page)) == (True, True)
    assert not Theorem.objects.filter(is_private=False).exists()
    assert "It is public." in Form(client, page, "Make all this public").double_click().text
    assert not Theorem.objects.filter(is_private=True).exists()


def test_deleting_takes_along_only_what_the_page_listed(user):
    mine = {"creator": user, "private": True}
    lemma, proved = make_theorem("helper", **mine), make_theorem("proved", **mine)
    client = browser_of(user)
    form = Form(client, f"/theorems/{lemma.pk}/delete", "Delete for good")
    make_proof(lemma)
    make_proof(proved, premises=[lemma])
    make_mission(user, name="Gaps", private=True, goal=make_theorem("above", imports=[lemma], **mine))

    page = form.send()
    assert (CHANGED in page.text, Theorem.objects.count()) == (True, 3)
    assert [name in listed(page) for name in ("above", "a proof of proved", "Gaps")] == [True] * 3
    assert "helper is deleted" in Form(client, page, "Delete it and what rests on it").double_click().text
    assert list(Theorem.objects.values_list("name", "status")) == [("proved", "Open")]


@pytest.mark.parametrize("step", ["share", "make-public", "delete", "release"])
def test_queries_do_not_grow_with_what_a_step_reaches(user, step):
    mine = {"creator": user, "private": True}
    make_team(user)
    goal = make_theorem(**mine)
    mission = make_mission(user, private=True, goal=goal)

    def add_work():
        make_proof(goal, premises=[make_theorem(**mine)])
        make_theorem(imports=[goal], **mine)

    path = f"/proposals/{mission.proposal_id}/release" if step == "release" else f"/theorems/{goal.pk}/{step}"
    assert_queries_do_not_grow(browser_of(user), path, add_work)
