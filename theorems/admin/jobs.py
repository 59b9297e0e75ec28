from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Count, Min, Prefetch, Q, QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html

from prove2me.accounts.models import User
from prove2me.moderation.actions import ModeratorAction, Values
from prove2me.moderation.records import Records, link
from theorems.importing import cutting_job
from theorems.models import Environment, Job, Publication, Submission
from theorems.publications import publication_job
from theorems.queue import jobs, presence
from theorems.workbench import check_job

ACCOUNTS_SHOWN = 5
NOT_PUBLIC = "Not public"


def queues() -> list[dict[str, Any]]:
    is_queued = Q(state=Job.State.QUEUED)
    unfinished = Job.objects.exclude(state=Job.State.DONE).values("environment").order_by()
    figures = unfinished.annotate(
        queued=Count("pk", filter=is_queued),
        running=Count("pk", filter=~is_queued),
        oldest=Min("created_at", filter=is_queued),
    )
    by_environment: dict[int, dict[str, Any]] = {row["environment"]: dict(row) for row in figures}
    workers = dict(presence.workers().values_list("environment").annotate(Count("pk")))
    return [
        by_environment.get(each.pk, {}) | {"environment": each, "workers": workers.get(each.pk, 0)}
        for each in Environment.objects.defer("roots")
    ]


def _clock(span: timedelta) -> str:
    minutes, seconds = divmod(max(int(span.total_seconds()), 0), 60)
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def busiest_accounts() -> list[tuple[str, int, int]]:
    """Each with its running and its queued jobs. Background work is the operator's, whoever it is listed under."""
    unfinished = Job.objects.exclude(state=Job.State.DONE).filter(priority__gte=0).values_list("account")
    figures = unfinished.annotate(running=Count("pk", filter=Q(state=Job.State.RUNNING)), total=Count("pk"))
    busiest = list(figures.order_by("-total", "account")[:ACCOUNTS_SHOWN])
    accounts = User.objects.in_bulk([pk for pk, _, _ in busiest])
    return [(link(accounts[pk]), running, total - running) for pk, running, total in busiest]


@admin.register(Job)
class JobAdmin(Records[Job]):
    change_list_template = "theorems/jobs.html"
    list_display = ("number", "progress", "sender", "work", "attempts", "created_at")
    id_columns = ("account",)
    search_help_text = "The id of an account finds its unfinished jobs."
    list_filter = ("state",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        submissions = Submission.objects.select_related("theorem").only("job", "is_private", "theorem__name")
        publications = Publication.objects.only("job", "is_private", "name")
        rows = Job.objects.prefetch_related(Prefetch("submission", submissions), Prefetch("publications", publications))
        rows = rows.annotate(now=Now())
        return rows.exclude(kind=check_job.KIND.name, state=Job.State.DONE).select_related("account").order_by("-pk")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"queues": queues(), "busiest": busiest_accounts()})

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Job], term: str
    ) -> tuple[QuerySet[Job], bool]:
        return super().get_search_results(request, queryset.exclude(state=Job.State.DONE) if term else queryset, term)

    def number(self, job: Job) -> int:
        return job.pk

    @admin.display(description="State")
    def progress(self, job: Any) -> str:
        if job.state == Job.State.QUEUED:
            return f"Queued for {_clock(job.now - (job.served_at or job.created_at))}"
        if job.state == Job.State.DONE:
            return "Done"
        if job.due_at < job.now:
            return "Its worker has stopped answering. The sweeper will queue it again."
        return f"Running for {_clock(job.now - job.served_at)}"

    def sender(self, job: Job) -> str:
        """Moderators need to know who fills the queue, but not who has ever sent private work."""
        return "" if job.state == Job.State.DONE and self.work(job) == NOT_PUBLIC else link(job.account)

    def work(self, job: Job) -> str:
        """Only for plain public work: a proposal's drafts, for one, are not public yet."""
        submission = getattr(job, "submission", None)
        if submission and not submission.is_private:
            return format_html("Proof {} of {}", link(submission), submission.theorem.name)
        for publication in (
            job.publications.all() if job.kind in (publication_job.KIND.name, cutting_job.KIND.name) else ()
        ):
            if not publication.is_private:
                return f"Publication of {publication.name}"
        return NOT_PUBLIC

    @ModeratorAction("Cancel", when=lambda job: job.state != Job.State.DONE)
    def cancel(self, moderator: User, job: Job, values: Values) -> None:
        """Lean is stopped. The sender is told that a moderator cancelled it, and can send it again."""
        jobs.cancel(job, jobs.CANCELLED_BY_MODERATOR)
