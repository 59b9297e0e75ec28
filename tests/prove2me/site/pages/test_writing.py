"""Comments, resources, votes and the profile: what a page saves is what the API then shows."""

from io import BytesIO

from PIL import Image

from discussions import comments
from discussions.models import Comment
from missions import resources
from tests.documents import Document
from tests.factories import UserFactory
from tests.forms import Form, browser_of
from tests.missions.factories import make_mission
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_proof, make_theorem

LINK = {"title": "A paper", "url": "https://example.org/a", "type": "paper"}


def test_a_comment_is_tagged_answered_edited_and_deleted(api, user):
    client, mission = browser_of(user), make_mission()
    discussion = f"/missions/{mission.pk}/discussion"

    def listed():
        found = api(user).get(f"/missions/{mission.pk}/comments").json()["comments"]
        return [(each["body_md"], each["tags"], each["parent_comment_id"]) for each in found]

    page = Form(client, discussion, "body_md").send(body_md="    code\r\nTwo.", tags=["missing_hypothesis"])
    assert "missing_hypothesis" not in Document(page.text).text
    first = Comment.objects.get()
    assert "Why?" in Form(client, first.get_absolute_url(), "body_md").send(body_md="Why?").text
    assert listed() == [("Why?", [], str(first.pk)), ("    code\nTwo.", ["missing_hypothesis"], None)]
    assert "Why?" not in client.get(f"{discussion}?tag=missing_hypothesis").text
    Form(client, f"{first.get_absolute_url()}/edit", "body_md").send(body_md="Three.")
    assert listed()[1] == ("Three.", [], None)
    assert "a deleted comment" in Form(client, discussion, f"{first.pk}/delete").double_click().text
    assert len(listed()) == 1


def test_sending_the_same_comment_from_a_fresh_page_posts_it_once(api, user):
    client, mission = browser_of(user), make_mission()
    for _ in range(2):
        Form(client, f"/missions/{mission.pk}/discussion", "body_md").send(body_md="Once.")
    assert Comment.objects.count() == 1


def test_an_edit_keeps_its_text_if_the_comment_changed_or_went_meanwhile(api, user):
    client, comment = browser_of(user), comments.post(user, make_mission(), "Old.")
    form = Form(client, f"{comment.get_absolute_url()}/edit", "body_md")
    comments.edit(user, comment, body="The agent wrote this.")
    page = form.send(body_md="Mine.")
    assert (page.status_code, "Mine." in page.text, "The agent wrote this." in page.text) == (409, True, True)
    Form(client, page, "body_md").send(body_md="Mine.")
    assert Comment.objects.get().body == "Mine."
    comments.delete(user, comment)
    page = form.send(body_md="A long thought.")
    assert (page.status_code, "A long thought." in page.text) == (404, True)


def test_a_stranger_deletes_nothing(api, user):
    mission = make_mission()
    comment, resource = comments.post(user, mission, "Stays."), resources.add(user, mission, **LINK)
    client = browser_of(UserFactory())
    form = Form(client, f"/missions/{mission.pk}/discussion", "body_md")
    for form.address in (
        f"{comment.get_absolute_url()}/delete",
        f"/missions/{mission.pk}/resources/{resource.pk}/delete",
    ):
        assert "Only its author" in form.send().text
    assert (Comment.objects.get().body, mission.resources.count()) == ("Stays.", 1)


def test_a_mention_leads_to_its_comment_however_old(visit, user):
    mission, theorem = make_mission(), make_theorem()
    comment = comments.post(user, mission, f"See [this](p2m:theorem/{theorem.pk}), the oldest.")
    for number in range(25):
        comments.post(user, mission, f"Later {number}.")
    assert comment.get_absolute_url() in Document(visit().get(f"/theorems/{theorem.pk}").text).values("href")
    assert "the oldest" in visit().get(comment.get_absolute_url()).text


def test_a_resource_is_added_voted_on_edited_and_deleted(api, user):
    client, mission = browser_of(user), make_mission()
    path = f"/missions/{mission.pk}/resources"
    refused = Form(client, path, "Address").send(**LINK | {"url": "javascript:x", "description": "Kept."})
    assert ("Must be an HTTP(S) URL" in refused.text, "Kept." in refused.text) == (True, True)
    Form(client, path, "Address").send(**LINK, description="Good.")
    assert "1 downvote" in Form(client, path, "Vote up").send(vote_value=-1).text
    Form(client, f"{path}/{mission.resources.get().pk}/edit", "Address").send(**LINK | {"title": "Another"})
    (shown,) = api(user).get(path).json()["resources"]
    assert (shown["title"], shown["description"], shown["my_vote"]) == ("Another", "", -1)
    Form(client, path, "Delete for good").send()
    assert not mission.resources.exists()


def test_a_vote_stands_however_often_it_is_sent_until_it_is_taken_back(api, user):
    client, theorem = browser_of(user), make_theorem()
    for path, target in (("theorems", theorem), ("submissions", make_proof(theorem))):
        for value in (1, 1, -1, 0, 0):
            page = Form(client, f"/{path}/{target.pk}", "Vote up").send(vote_value=value)
            target.refresh_from_db()
            assert (target.vote_count, page.text.count('aria-pressed="true"')) == (value, abs(value))


def test_the_profile_and_its_picture_are_edited(api, user):
    client = browser_of(user)
    typed = {"username": "Ada", "bio": "One.\r\nTwo.", "social_links": "https://a.org\r\n\r\nhttps://b.org "}
    refused = Form(client, "/profile", "About you").send(**typed | {"social_links": "http://a.org"})
    assert (list(refused.context["form"].errors), "Two." in refused.text) == (["social_links"], True)
    Form(client, "/profile", "About you").send(**typed, show_email="on", country="Peru")
    me = api(user).get("/me").json()
    assert (me["bio"], me["social_links"], me["show_email"]) == ("One.\nTwo.", ["https://a.org", "https://b.org"], True)
    Form(client, "/profile", "About you").send(username="Ada")
    me = api(user).get("/me").json()
    assert (me["bio"], me["social_links"], me["show_email"], me["country"]) == ("", [], False, "")

    for size, news in (((2, 1), "send a square"), ((2, 2), "Your picture is saved")):
        Image.new("RGB", size).save(file := BytesIO(), "PNG")
        file.seek(0)
        assert news in Form(client, "/profile", "Upload").send(file=file).text
    assert api(user).get("/me").json()["avatar_url"]
    Form(client, "/profile", "Remove the picture").send()
    assert api(user).get("/me").json()["avatar_url"] is None


def test_queries_do_not_grow_with_comments_replies_or_resources(visit):
    moderator, mission = UserFactory(moderator=True), make_mission()
    first = comments.post(UserFactory(), mission, "First.")

    def add_rows():
        for author in (moderator, UserFactory()):
            sketch = make_proof(make_theorem(), premises=[make_theorem()])
            links = f"[This](p2m:theorem/{sketch.theorem_id}) has [a sketch](p2m:solution/{sketch.pk})."
            comments.post(author, mission, links, parent_id=first.pk, tags=["typo"])
            resources.add(author, mission, **LINK)

    for path in (f"/missions/{mission.pk}/discussion", f"/missions/{mission.pk}/resources", first.get_absolute_url()):
        assert_queries_do_not_grow(visit(moderator), path, add_rows)
