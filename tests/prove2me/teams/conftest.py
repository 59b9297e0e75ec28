import pytest

from tests.factories import UserFactory
from tests.prove2me.teams.factories import make_team


@pytest.fixture
def member(db):
    return UserFactory()


@pytest.fixture
def team(user, member):
    """`user` owns it."""
    return make_team(user, member)
