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


def is_member(user_id: UUID, team_id: UUID) -> bool:
    return team_ids(user_id).filter(team=team_id).exists()


def is_team_owner(user: User, team_id: UUID) -> bool:
    return team_ids(user.pk).filter(team=team_id, role=Member.Role.OWNER).exists()


def controls(user: User, work: Work) -> bool:
    """Whether the user decides who sees it: an owner of its team, or without a team its own owner."""
    return is_team_owner(user, work.team_id) if work.team_id else getattr(work, f"{work.OWNER}_id") == user.pk
