from campaigns import collections
from tests.factories import UserFactory


def test_an_empty_leaderboard_says_so_and_keeps_its_choices(visit):
    collection = collections.create(UserFactory(moderator=True), "Favourites")
    page = visit().get(f"/collections/{collection.slug}/leaderboard?window=month").text
    assert ("Nobody is ranked yet" in page, "All time" in page, "holds no mission" in page) == (True, True, False)
