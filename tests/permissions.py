"""What the table in `test_permissions.py` is written with."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from types import SimpleNamespace

from django.apps import apps

from missions.models import Proposal
from prove2me.teams import membership
from prove2me.teams.models import Work
from tests.factories import UserFactory
from tests.prove2me.teams.factories import make_team
from theorems.models import Job, Submission

MARKER = "hushword"
"""Put it in every name, title, tag and text that only the owner may see."""

ROLES = ("owner", "stranger", "moderator", "anonymous")
AROUND_THE_TEAM = ("member", "invited", "former", "rival")
"""Of the owner's team. A rival is the owner of another, which the owner has joined too."""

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
        self.secrets, self.personal = {MARKER}, set()
        self.member, self.invited, self.former, self.rival = UserFactory.create_batch(4)
        self.team = make_team(self.owner, self.member, self.former, invited=[self.invited])
        make_team(self.rival, self.owner)
        membership.remove(self.owner, self.team, self.former.pk)

    def keep(self, **objects):
        """`hide` what stays the owner's alone when their work goes to the team."""
        self.hide(**objects)
        self.personal |= {str(each.pk) for each in objects.values()}

    def give_all_to_the_team(self):
        """As if the owner had sent all of their private work with its `team_id`."""
        for model in apps.get_models():
            if issubclass(model, Work) and model is not Submission:
                model.objects.filter(is_private=True).update(team=self.team)
        Submission.objects.filter(theorem__is_private=True).update(team=self.team)
        Proposal.objects.exclude(status="Reviewed").update(team=self.team, is_private=True)
        Job.objects.filter(kind__in=["reduction", "check"]).update(team=self.team)

    def let_the_owner_leave(self):
        membership.put(self.owner, self.team, self.member.pk, "owner")
        membership.remove(self.owner, self.team, self.owner.pk)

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
    member: int | None = None
    """A member's status for the team's work. By default it is a stranger's, or in place of 404 the owner's."""
    is_personal: bool = False
    """It is about something that stays the owner's alone, such as their profile."""
    of_the_team: tuple[int, int] | None = None
    """For a route about the team itself: the statuses of a member and of an invited account."""

    def status_of(self, role, *, is_shared):
        owner, stranger, *_ = self.statuses
        if self.of_the_team and role in ("member", "invited"):
            return self.of_the_team[role == "invited"]
        if role == "member" and is_shared and not self.is_personal:
            return self.member or (owner if stranger == 404 else stranger)
        return dict(zip(ROLES, self.statuses, strict=True)).get(role, stranger)

    def send(self, client, world):
        method, path = self.method_and_path(world)
        body = self.body(world) if callable(self.body) else self.body
        return client.request(method, path, body, form=self.form and self.form(world))

    def method_and_path(self, world):
        return self.call.format_map(vars(world)).split(" ", 1)
