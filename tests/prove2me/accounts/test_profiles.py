from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError
from PIL import Image

from prove2me.accounts.models import Avatar, User
from prove2me.accounts.registration import create_user
from tests.factories import PASSWORD, UserFactory

PROFILE = {
    "username": "Ада",
    "bio": "  *indented*\n",
    "affiliation": "A",
    "location": "L",
    "show_email": True,
    "social_links": ["https://example.org/ada"],
    "age_group": "28-80",
    "gender": "",
    "country": "C",
    "region": "R",
    "occupation": "O",
}


def picture(kind="PNG", size=(8, 8)):
    file = BytesIO()
    Image.new("L", size).save(file, kind)
    return file.getvalue()


def upload(client, content):
    return client.post("/me/avatar", form={"file": SimpleUploadedFile("me.png", content)})


def test_me_counts_private_work_too(api):
    user = UserFactory(solved_count=1, private_solved_count=2, submitted_count=4, private_submitted_count=8)
    me = api(user, agent=True).get("/me").json()
    assert (me["user_id"], me["num_solved_prob"], me["num_submitted_prob"]) == (str(user.id), 3, 12)
    assert me.keys() >= {"email", "trust", "rating_count", "created_at", "licensing", "avatar_url", *PROFILE}
    assert me["created_at"].endswith("+00:00")


def test_a_profile_is_stored_as_sent(api, user):
    assert api(user).patch("/me", PROFILE).json().items() >= PROFILE.items()
    assert api(user).patch("/me", {"region": ""}).json().items() >= (PROFILE | {"region": ""}).items()


@pytest.mark.parametrize(
    "change",
    [
        {"trust": 9},
        {"username": "x" * 21},
        {"bio": 1},
        {"gender": "other"},
        {"social_links": ["http://example.org"]},
        {"social_links": ["https://example.org"] * 5},
    ],
)
def test_a_bad_change_is_refused_by_name(api, user, change):
    reply = api(user).patch("/me", change)
    assert reply.status_code == 400
    assert next(iter(change)) in reply.json()["error"]


def test_saving_a_stale_user_keeps_the_counters(user):
    User.objects.update(trust=7)
    user.bio = "new"
    user.save()
    assert User.objects.values_list("trust", "bio").get() == (7, "new")


def test_the_database_holds_addresses_unique_in_any_case(user):
    with pytest.raises(IntegrityError):
        UserFactory(email=user.email.upper())


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_an_avatar_is_served_replaced_and_removed(api, user, kind):
    old, new = (upload(api(user), picture(kind)).json()["avatar_url"].partition("/api/v1")[2] for _ in range(2))
    served = api().get(new)
    assert (served.content, served["Content-Type"]) == (picture(kind), f"image/{kind.lower()}")
    assert api().get(old).status_code == 404
    assert api(user).delete("/me/avatar").status_code == 204
    assert api(user).get("/me").json()["avatar_url"] is None
    assert not Avatar.objects.exists()


@pytest.mark.parametrize(
    ("content", "status"),
    [
        pytest.param(picture(size=(8, 9)), 400, id="oblong"),
        pytest.param(picture(size=(4097, 4097)), 400, id="huge"),
        pytest.param(picture("GIF"), 400, id="gif"),
        pytest.param(picture()[:45], 400, id="truncated"),
        pytest.param(b"<svg/>", 400, id="svg"),
        pytest.param(picture() + bytes(256 * 1024), 413, id="heavy"),
    ],
)
def test_a_bad_avatar_is_refused(api, user, content, status):
    assert upload(api(user), content).status_code == status


def test_licensing_follows_the_terms_in_force(api, user, settings):
    def status(account):
        return api(account).get("/me/licensing").json()["licensing"]["status"]

    def accept(version, accept=True):
        return api(user).post("/me/licensing", {"accept": accept, "terms_version": version}).status_code

    assert (status(user), accept("1")) == ("inactive", 409)
    settings.TERMS_VERSION = "1"
    newer = create_user("newer@example.org", PASSWORD)
    assert (status(user), status(newer)) == ("pending", "not_required")
    assert (accept("0"), accept("1", accept=False), accept("1"), status(user)) == (409, 400, 200, "accepted")
    settings.TERMS_VERSION = "2"
    assert (status(user), status(newer)) == ("pending", "pending")
