"""Founding a team, and inviting, promoting and removing its members."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import Signal, receiver

from prove2me.accounts import mail, rate_limits
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Forbidden, NotFound, Unavailable
from prove2me.lookups import get_by_id
from prove2me.teams.access import access_team_or_invitation, is_team_owner
from prove2me.teams.models import Member, Team

leaving = Signal()
"""Sent with the `member` who is losing access, in that transaction. Rows are locked, so take no advisory lock."""


@transaction.atomic
def found(owner: User, name: str) -> Team:
    team = Team.objects.create(name=name)
    team.members.create(user=owner, role=Member.Role.OWNER, joined=True)
    return team


@transaction.atomic
def put(owner: User, team: Team, user_id: UUID, role: str) -> Member:
    """Invite the account, or change the role of one that is a member or invited already."""
    _lock(owner, team)
    if not is_team_owner(owner, team.pk):
        raise Forbidden("not_team_owner", "Only an owner of the team may invite someone or change a role.")
    if member := team.members.filter(user=user_id).first():
        member.role = role
        if not member.joined:
            member.invited_by = owner
        member.save(update_fields=["role", "invited_by"])
        _require_an_owner(team)
        if role != Member.Role.OWNER:
            _withdraw_invitations(member)
        return member
    invited = get_by_id(User.objects.filter(is_active=True), user_id)
    rate_limits.throttle(invitations_per_account=str(owner.pk))
    transaction.on_commit(lambda: _send_invitation(owner, team, invited), robust=True)
    return team.members.create(user=invited, role=role, invited_by=owner)


@transaction.atomic
def join(user: User, team: Team) -> None:
    _lock(user, team)
    team.members.filter(user=user).update(joined=True)


@transaction.atomic
def remove(remover: User, team: Team, user_id: UUID) -> None:
    """Also leaves, declines an invitation, or withdraws one. What the member wrote stays with the team."""
    _lock(remover, team)
    if remover.pk != user_id and not is_team_owner(remover, team.pk):
        raise Forbidden("not_team_owner", "Only an owner of the team may remove someone else.")
    if not (member := team.members.filter(user=user_id).first()):
        raise NotFound
    member.delete()
    _require_an_owner(team)
    _withdraw_invitations(member)
    if member.joined:
        leaving.send(Member, member=member)


def _lock(user: User, team: Team) -> None:
    """Or two owners could each leave, counting on the other to stay."""
    Team.objects.select_for_update(no_key=True).get(pk=team.pk)
    access_team_or_invitation(user, team.pk)


def _require_an_owner(team: Team) -> None:
    if not team.members.filter(role=Member.Role.OWNER, joined=True).exists():
        raise Conflict("last_owner", "A team needs an owner: first make another member an owner.")


def _withdraw_invitations(sender: Member) -> None:
    """An invitation stands only while its sender is an owner, or a removed owner could come back through a friend."""
    Member.objects.filter(team=sender.team_id, invited_by=sender.user_id, joined=False).delete()


@receiver(post_save, sender=User)
def _withdraw_if_suspended(instance: User, **signal: Any) -> None:
    """An account may be suspended because a stranger has it, who could have invited another of their own."""
    if not instance.is_active:
        Member.objects.filter(invited_by=instance, joined=False).delete()


def _send_invitation(owner: User, team: Team, invited: User) -> None:
    """The invitation stands even if the email cannot be sent. That is logged, and every page shows it too."""
    text = (
        f"{owner.username} invites you to the team “{team.name}”, whose members share private work.\n\n"
        f"Accept or decline: {settings.PUBLIC_URL}/teams/{team.pk}\n"
    )
    with suppress(Unavailable):
        mail.send(invited.email, f"Invitation to the team {team.name}", text)
