"""What a member loses on leaving a team, apart from the sight of its work. `jobs.finish` stops their other jobs."""

from typing import Any

from prove2me.teams.models import Member
from theorems.models import Claim, Job
from theorems.workbench import check_job


def forget(member: Member, **signal: Any) -> None:
    """Receives `prove2me.teams.membership.leaving`. Any check may have imported the team's work, so all of them go."""
    Claim.objects.filter(account=member.user_id, theorem__team=member.team_id).delete()
    Job.objects.filter(kind=check_job.KIND.name, account=member.user_id).delete()
