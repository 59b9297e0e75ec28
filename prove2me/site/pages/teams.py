"""Teams: founding one, its members and invitations, and its work."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse

from missions.access import visible_missions, visible_proposals
from prove2me.api.inputs import validate
from prove2me.site import profiles
from prove2me.site.pages.missions import paged_missions
from prove2me.site.pages.projects import paged_projects
from prove2me.site.pages.views import Action, FormPage, PersonalPage
from prove2me.site.users import MAX_PREFIX
from prove2me.teams import membership
from prove2me.teams.access import access_team_or_invitation
from prove2me.teams.api import MemberBody, TeamBody
from prove2me.teams.models import MAX_NAME, Member, Team
from theorems.access import visible_theorems
from theorems.models.theorems import NAMING

CANDIDATES_SHOWN = 10


class TeamForm(forms.Form):
    name = forms.CharField(label="Name of a new team", max_length=MAX_NAME)


class TeamsPage(PersonalPage, FormPage):
    template, form, schema = "teams/list", TeamForm, TeamBody

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        places = Member.objects.filter(user=self.user).select_related("team").order_by("joined", "team__name")
        return self.show(form=form, status=status, places=self.paged(places, 50))

    def submit(self, **values: Any) -> HttpResponse:
        team = membership.found(self.user, **values)
        return self.done("The team is created. Now invite its members.", "team", team.pk)


class TeamPage(PersonalPage):
    template = "teams/team"

    def get(self, request: HttpRequest, team_id: UUID) -> HttpResponse:
        team = access_team_or_invitation(self.user, team_id)
        me = team.members.get(user=self.user)
        is_owner = me.joined and me.role == Member.Role.OWNER
        theorems = visible_theorems(self.user).filter(team=team).only(*NAMING).order_by("-created_at")
        missions = visible_missions(self.user).filter(team=team).order_by("-created_at")
        proposals = visible_proposals(self.user).filter(team=team, is_private=True).select_related("mission")
        return self.show(
            team=team,
            me=me,
            is_owner=is_owner,
            members=self.paged(team.members.select_related("user"), 50, "members"),
            candidates=self._candidates(team) if is_owner else None,
            theorems=self.paged(theorems, key="theorems"),
            projects=paged_projects(self, team=team) if me.joined else None,
            missions=paged_missions(self, missions, key="missions"),
            proposals=self.paged(proposals.order_by("-created_at"), key="proposals"),
        )

    def _candidates(self, team: Team) -> list[Any] | None:
        """Names are not unique, so an owner picks the account and never invites a bare name."""
        if not (name := self.request.GET.get("q", "").strip()[:MAX_PREFIX]):
            return None
        found = profiles.directory(name).exclude(pk__in=team.members.values("user"))
        return list(found.order_by("username", "created_at")[:CANDIDATES_SHOWN])


class TeamAction(Action):
    stands_on = ("team", "team_id")


class Join(TeamAction):
    def act(self, team_id: UUID) -> HttpResponse:
        membership.join(self.user, access_team_or_invitation(self.user, team_id))
        return self.done("You have joined the team.")


class PutMember(TeamAction):
    def act(self, team_id: UUID, user_id: UUID) -> HttpResponse:
        team = access_team_or_invitation(self.user, team_id)
        member = membership.put(self.user, team, user_id, **validate(MemberBody, self.request.POST.dict()))
        role = "an owner" if member.role == Member.Role.OWNER else "a member"
        return self.done(f"{member.user} is {'now' if member.joined else 'invited as'} {role}.")


class RemoveMember(TeamAction):
    def act(self, team_id: UUID, user_id: UUID) -> HttpResponse:
        team = access_team_or_invitation(self.user, team_id)
        membership.remove(self.user, team, user_id)
        if user_id != self.user.pk:
            return self.done("They are out of the team, and see none of its work.")
        return self.done(f"You are out of the team {team}.", "teams")
