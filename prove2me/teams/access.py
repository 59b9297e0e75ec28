"""Who is in which team. An invitation gives no access."""

from uuid import UUID

from django.db.models import QuerySet

from prove2me.accounts.models import User
from prove2me.lookups import get_by_id
from prove2me.teams.models import Member, Team, Work


def team_ids(user_id: UUID) -> QuerySet[Member, UUID]:
    """A subquery, so that it is never stale."""
    return Member.objects.filter(user=user_id, joined=True).values_list("team", flat=True)


def teams_of(user: User) -> QuerySet[Team]:
    return Team.objects.filter(pk__in=team_ids(user.pk))


def access_team(reader: User, team_id: UUID | str) -> Team:
    return get_by_id(teams_of(reader), team_id)


def chosen_team(user: User, team_id: UUID | None) -> UUID | None:
    """The `team_id` of a request, which must be absent or of a team that the user has joined."""
    return team_id and access_team(user, team_id).pk


def teams_and_invitations(user: User) -> QuerySet[Team]:
    return Team.objects.filter(members__user=user)


def access_team_or_invitation(reader: User, team_id: UUID | str) -> Team:
    """For its name and its members alone: its work needs `access_team`."""
    return get_by_id(teams_and_invitations(reader), team_id)


def is_member(user_id: UUID, team_id: UUID) -> bool:
    return team_ids(user_id).filter(team=team_id).exists()


def is_team_owner(user: User, team_id: UUID) -> bool:
    return team_ids(user.pk).filter(team=team_id, role=Member.Role.OWNER).exists()


def may_change(user: User, work: Work) -> bool:
    """Of work that the user sees. A team's owners look after all of its work, since whoever sent it may have left."""
    return getattr(work, f"{work.OWNER}_id") == user.pk or controls(user, work)


def controls(user: User, work: Work) -> bool:
    """Whether the user decides who sees it: an owner of its team, or without a team its own owner."""
    return is_team_owner(user, work.team_id) if work.team_id else getattr(work, f"{work.OWNER}_id") == user.pk
