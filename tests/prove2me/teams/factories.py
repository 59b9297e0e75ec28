from prove2me.teams.models import Member, Team


def make_team(owner, *members, invited=(), name="Lab"):
    team = Team.objects.create(name=name)
    team.members.create(user=owner, role=Member.Role.OWNER, joined=True)
    for user in (*members, *invited):
        team.members.create(user=user, role=Member.Role.MEMBER, joined=user in members)
    return team
