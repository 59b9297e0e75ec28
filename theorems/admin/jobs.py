from typing import Any

from django.contrib import admin
from django.db.models import Count, Min, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html

from prove2me.accounts.models import User
from prove2me.moderation.actions import ModeratorAction, Values
from prove2me.moderation.records import Records, link
from theorems.models import Environment, Job, Publication, Submission
from theorems.publications import publication_job
from theorems.queue import jobs, presence
from theorems.workbench import check_job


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


@admin.register(Job)
class JobAdmin(Records[Job]):
    change_list_template = "theorems/jobs.html"
    list_display = ("number", "state", "attempts", "created_at", "served_at", "work")
    list_filter = ("state",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        submissions = Submission.objects.select_related("theorem").only("job", "is_private", "theorem__name")
        publications = Publication.objects.only("job", "is_private", "name")
        rows = Job.objects.prefetch_related(Prefetch("submission", submissions), Prefetch("publications", publications))
        return rows.exclude(kind=check_job.KIND.name, state=Job.State.DONE).select_related("account").order_by("-pk")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"queues": queues()})

    def number(self, job: Job) -> int:
        return job.pk

    def work(self, job: Job) -> str:
        """Only for plain public work: a proposal's drafts, for one, are not public yet."""
        submission = getattr(job, "submission", None)
        if submission and not submission.is_private:
            return format_html("Proof {} of {}, by {}", link(submission), submission.theorem.name, link(job.account))
        for publication in job.publications.all() if job.kind == publication_job.KIND.name else ():
            if not publication.is_private:
                return format_html("Publication of {}, by {}", publication.name, link(job.account))
        return ""

    @ModeratorAction("Cancel", when=lambda job: job.state != Job.State.DONE)
    def cancel(self, moderator: User, job: Job, values: Values) -> None:
        """Lean is stopped. The sender is told that a moderator cancelled it, and can send it again."""
        jobs.cancel(job, jobs.CANCELLED_BY_MODERATOR)
