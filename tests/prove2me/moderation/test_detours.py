"""From what a moderator sees, one click leads to what they need next."""

import pytest

from discussions import comments
from discussions.models import Comment, Reference
from missions import resources
from prove2me.errors import Forbidden
from prove2me.moderation.records import page_of
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_proof, make_theorem

LOG = "/admin/admin/logentry/"
LINK = {"title": "Watches", "url": "https://example.org", "type": "other"}


def links_on(client, path):
    return Document(client.get(path).text).values("href")


def test_the_log_names_the_author_and_the_place_of_what_is_gone(user, desk):
    mission = make_mission()
    for row in (comments.post(user, mission, "Watches"), resources.add(user, mission, **LINK)):
        desk.use(row, "take_down")
    for key in (user.pk, mission.pk):
        links = links_on(desk.client, f"{LOG}?q={key}")
        assert (links.count(page_of(user)), links.count(page_of(mission))) == (2, 2)
    assert "Watches" not in desk.client.get(LOG).text

    def add_row():
        desk.use(comments.post(UserFactory(), make_mission(), "Watches"), "take_down")

    assert_queries_do_not_grow(desk.client, LOG, add_row)


def test_a_comment_leads_to_its_record_and_an_account_to_its_comments(user, desk):
    mission = make_mission()
    comment = comments.post(user, mission, "Hello.")
    assert page_of(comment) in links_on(desk.client, f"/missions/{mission.pk}/discussion")
    assert comment.get_absolute_url() in links_on(desk.client, page_of(comment))
    assert f"/admin/discussions/comment/?q={user.pk}" in links_on(desk.client, page_of(user))
    desk.client.force_login(user)
    assert page_of(comment) not in links_on(desk.client, f"/missions/{mission.pk}/discussion")


def test_a_theorem_and_a_submission_lead_to_their_records(desk):
    proof = make_proof(make_theorem())
    for path, row in (("theorems", proof.theorem), ("submissions", proof)):
        assert page_of(row) in links_on(desk.client, f"/{path}/{row.pk}")


def test_one_action_takes_down_a_spammers_public_comments_or_resources(user, desk):
    missions = [make_mission(), make_mission(), make_mission(user, private=True)]
    spam = [comments.post(user, each, f"[Watches](p2m:theorem/{each.goal_id})") for each in missions]
    links = [resources.add(user, each, **LINK) for each in missions]
    colleagues = comments.post(UserFactory(moderator=True), missions[0], "Hello.")
    assert (desk.offered(colleagues), desk.offered(spam[0])) == ({"take_down"}, {"take_down", "take_down_all"})
    assert desk.use(colleagues, "take_down_all").status_code == 403
    with pytest.raises(Forbidden, match="Only an admin"):
        comments.take_down_all(desk.user, colleagues.author)
    desk.use(spam[0], "take_down_all")
    desk.use(links[0], "take_down_all")
    assert set(Comment.objects.exclude(body="")) == {spam[2], colleagues}
    assert Reference.objects.get().comment == spam[2]
    assert [each.resources.count() for each in missions] == [0, 0, 1]
