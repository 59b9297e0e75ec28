"""What the table in `test_permissions.py` is written with."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from types import SimpleNamespace

from tests.factories import UserFactory

MARKER = "hushword"
"""Put it in every name, title, tag and text that only the owner may see."""

ROLES = ("owner", "stranger", "moderator", "anonymous")

# Statuses, in the order of ROLES.
PRIVATE = (200, 404, 404, 401)
LOGGED_IN = (200, 200, 200, 401)
OWNER_ONLY = (200, 403, 403, 401)
ANYONE = (200, 200, 200, 200)


def private(status):
    return status, 404, 404, 401


def logged_in(status):
    return status, status, status, 401


def anyone(status):
    return (status,) * len(ROLES)


class World(SimpleNamespace):
    """The accounts, and whatever the apps' `build` functions add."""

    def __init__(self):
        super().__init__(owner=UserFactory(), stranger=UserFactory(), moderator=UserFactory(moderator=True))
        self.anonymous = None
        self.secrets = {MARKER}

    def hide(self, **objects):
        """Add private objects: their ids may reach the owner alone."""
        vars(self).update(objects)
        self.secrets |= {str(each.pk) for each in objects.values()}


@dataclass(frozen=True)
class Row:
    call: str
    """Such as "GET /theorems/{theorem.pk}?view=full", where the names are the world's."""
    statuses: tuple[int, int, int, int]
    body: dict | Callable[[World], dict] | None = None
    _: KW_ONLY
    form: Callable[[World], dict] | None = None
    reveals: bool = False
    """The owner's reply must hold a secret, which shows that the others' replies could have."""

    def send(self, client, world):
        method, path = self.method_and_path(world)
        body = self.body(world) if callable(self.body) else self.body
        return client.request(method, path, body, form=self.form and self.form(world))

    def method_and_path(self, world):
        return self.call.format_map(vars(world)).split(" ", 1)
