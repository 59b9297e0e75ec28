import time
from typing import Any
from uuid import UUID

from django.core.management import CommandError, CommandParser
from django.db.models import Count, QuerySet

from prove2me.commands import DataCommand
from theorems.environments import registry
from theorems.models import Environment, Rejudgement, Submission
from theorems.queue import presence
from theorems.submissions import rejudging

Result = Rejudgement.Result


class Command(DataCommand):
    help = "Judge finished submissions again, when no new work waits. With several filters, all must match."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--env", metavar="REV", help="the proofs of this environment")
        parser.add_argument("--judge-version", metavar="V", help="the proofs that this version of the judge passed")
        parser.add_argument("--submission", type=UUID, nargs="+", action="extend", metavar="ID", help="these")
        parser.add_argument("--undecided", action="store_true", help="those whose last rejudge had no answer")
        parser.add_argument("--rejected", action="store_true", help="include rejected submissions too")
        parser.add_argument("--strict", action="store_true", help="reject a proof that meets a limit, such as time")
        parser.add_argument("--reason", default="", help="for the record, which users can read")
        parser.add_argument("--wait", action="store_true", help="wait until every rejudge has finished, then report")
        parser.add_argument("--report", action="store_true", help="show the results of all rejudges")

    def handle(self, *args: Any, reason: str, strict: bool, wait: bool, report: bool, **options: Any) -> None:
        if any(options[name] for name in ("env", "judge_version", "submission", "undecided")):
            count = rejudging.order(self.chosen(**options), reason, strict=strict)
            self.stdout.write(f"Submissions queued to be judged again: {count}.")
        elif not (report or wait):
            raise CommandError("Choose with --env, --judge-version, --submission or --undecided, or ask for --report.")
        waiting = Rejudgement.objects.filter(result=Result.WAITING)
        unserved = Environment.objects.filter(pk__in=waiting.values("job__environment"))
        for environment in unserved.exclude(pk__in=presence.workers().values("environment")):
            self.stdout.write(f"{environment} has no worker at the moment, so its submissions wait for one.")
        self.stdout.flush()
        while wait and waiting.exists():
            time.sleep(1)
        if report or wait:
            self.report()

    def chosen(
        self,
        *,
        env: str | None,
        judge_version: str | None,
        submission: list[UUID] | None,
        undecided: bool,
        rejected: bool,
        **options: Any,
    ) -> QuerySet[Submission]:
        chosen = rejudging.undecided() if undecided else Submission.objects.all()
        if env:
            chosen = chosen.filter(theorem__environment=registry.find(env))
        if judge_version:
            in_force = Submission.objects.exclude(verdict=None).values_list("verdict__judge_version", flat=True)
            if judge_version not in (versions := sorted(in_force.distinct())):
                raise CommandError(f"No current verdict is by judge {judge_version}. Known: {', '.join(versions)}.")
            chosen = chosen.filter(verdict__judge_version=judge_version)
        if submission:
            finished = Submission.objects.filter(pk__in=submission).exclude(status=Submission.Status.PENDING)
            if missing := set(submission) - set(finished.values_list("pk", flat=True)):
                raise CommandError(f"These are not finished submissions: {', '.join(map(str, missing))}.")
            chosen = chosen.filter(pk__in=submission)
        return chosen if rejected or submission or undecided else chosen.filter(rejudging.PASSED)

    def report(self) -> None:
        counts = dict(Rejudgement.objects.values_list("result").annotate(Count("pk")))
        self.stdout.write(", ".join(f"{counts.get(result, 0)} {result}" for result in Result.values))
        revoked = Rejudgement.objects.filter(result=Result.REVOKED).annotate(reopened=Count("reopenings"))
        for pk, code, reopened in revoked.order_by("pk").values_list("submission", "verdict__error_code", "reopened"):
            self.stdout.write(f"revoked    {pk}  {code}, theorems reopened: {reopened}")
        for pk, status in rejudging.undecided().order_by("created_at").values_list("pk", "status"):
            self.stdout.write(f"undecided  {pk}  stays {status}")
