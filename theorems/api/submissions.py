from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django_filters import BooleanFilter
from rest_framework import serializers
from rest_framework.response import Response

from prove2me import waiting
from prove2me.api import budget
from prove2me.api.batches import BatchSchema
from prove2me.api.fields import ChoiceField, TextField, TextFileField
from prove2me.api.filters import ChoicesFilter, FilterSet
from prove2me.api.operations import operation
from prove2me.api.paging import MAX_OFFSET, paging, window
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Invalid
from theorems.access import access_submission, access_theorem, visible_submissions
from theorems.api import guidelines
from theorems.api.dead_sketches import Liveness
from theorems.api.fields import MAX_PROSE, Agent, DiagnosticReply, Prose, WaitQuery
from theorems.curation import editing
from theorems.graphs.dead_sketches import mark_dead
from theorems.models import Submission
from theorems.queue import presence
from theorems.queue.positions import positions
from theorems.submissions import submitting

PAGE_SIZE = 100
AFTER_A_CUT = "For the rest of a page that was cut short."
PENDING = Submission.Status.PENDING


class VerifyBody(TypedDict):
    theorem_id: str
    file: NotRequired[Annotated[str, TextFileField()]]
    code: NotRequired[str]
    proof_type: Annotated[str, ChoiceField(Submission.ProofType.values, default="prove", allow_blank=True)]
    explanation: NotRequired[Annotated[str | None, TextFileField(allow_blank=True, max_length=MAX_PROSE)]]
    agent: NotRequired[Agent]


class VerifyQuery(WaitQuery):
    submission_id: str


class PageQuery(TypedDict):
    page: Annotated[int, serializers.IntegerField(min_value=1, max_value=10**7, default=1)]
    offset: NotRequired[
        Annotated[int, serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, help_text=AFTER_A_CUT)]
    ]


class SubmissionFilter(FilterSet):
    status = ChoicesFilter(lookup_expr="in", choices=Submission.Status.choices)
    first = BooleanFilter(method="only_first", initial=False)

    def only_first(self, submissions: QuerySet[Submission], key: str, is_asked: bool) -> QuerySet[Submission]:
        return submissions.filter(settled__isnull=False) if is_asked else submissions


class SubmissionPatch(TypedDict, total=False):
    explanation: Prose
    deprecated: bool


class QueuedReply(BatchSchema, Liveness):
    submission_id = serializers.UUIDField(source="id")
    status = ChoiceField(Submission.Status.values)
    message = serializers.SerializerMethodField()
    guidelines = serializers.SerializerMethodField()

    def prepare(self, rows: Sequence[Any]) -> None:
        mark_dead(rows)

    def get_message(self, submission: Submission) -> str:
        return f"Poll GET /api/v1/verify?submission_id={submission.pk}&wait=60 until the status is not PENDING."

    def get_guidelines(self, submission: Submission) -> str:
        return guidelines.EXPLANATION if submission.explanation else guidelines.NO_EXPLANATION


class JudgedBy(Schema):
    toolchain = TextField()
    mathlib_rev = TextField(source="library_revision")
    judge_version = TextField()


class SubmissionReply(BatchSchema, Liveness):
    id = serializers.UUIDField()
    theorem_id = serializers.UUIDField()
    user_id = serializers.UUIDField(source="author_id")
    username = TextField(source="author.username")
    status = ChoiceField(Submission.Status.values)
    proof_type = ChoiceField(Submission.ProofType.values)
    error_message = TextField(source="verdict.error_message", default="")
    error_code = TextField(source="verdict.error_code", default="")
    retryable = serializers.BooleanField(source="verdict.retryable", default=False)
    diagnostics = DiagnosticReply(source="verdict.diagnostics", many=True, default=list)
    file_path = TextField()
    explanation = TextField()
    is_agent = serializers.BooleanField()
    agent = TextField()
    vote_count = serializers.IntegerField()
    queue_position = serializers.IntegerField(allow_null=True)
    seconds = serializers.FloatField(source="verdict.seconds", allow_null=True)
    judged_by = JudgedBy(source="verdict", allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    accepted_at = serializers.DateTimeField(allow_null=True)
    deprecated_at = serializers.DateTimeField(allow_null=True)

    def prepare(self, rows: Sequence[Any]) -> None:
        mark_dead(rows)
        places = positions([row.job_id for row in rows if row.status == PENDING])
        for row in rows:
            row.queue_position = places.get(row.job_id)


class EditedSubmission(SubmissionReply):
    guidelines = TextField(required=False)


class Stats(Schema):
    total = serializers.IntegerField()
    accepted = serializers.IntegerField()
    failed = serializers.IntegerField()
    pending = serializers.IntegerField()


class OwnSubmissionsReply(budget.Shortened):
    submissions = SubmissionReply(many=True)
    total = serializers.IntegerField(source="stats.total")
    page = serializers.IntegerField()
    stats = Stats()


class SolutionReply(Schema):
    content = TextField(source="source")
    file_path = TextField()


def _newest_first(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    return submissions.select_related("author", "verdict").defer("source").order_by("-created_at")


class PollingView(ApiView):
    def poll(self, submission_id: UUID | str) -> Response:
        submission = access_submission(self.user, submission_id)
        if submission.status != PENDING:
            return self.reply(submission)
        reply = self.reply(submission, **presence.warning(submission.job.environment_id))
        return waiting.hold(reply, submission.pk)


class VerifyView(PollingView):
    @operation("Read a submission and its verdict.", reply=SubmissionReply)
    def get(self, query: VerifyQuery) -> Response:
        return self.poll(query["submission_id"])

    @operation(
        "Queue a proof or a disproof: as `file` in a form, or as `code` in JSON.",
        reply=QueuedReply,
        status=202,
        private_if=lambda view, body: access_theorem(view.user, body["theorem_id"]).is_private,
    )
    def post(self, body: VerifyBody) -> Response:
        if ("file" in body) == ("code" in body):
            raise Invalid("invalid", "Send the proof once: as `file` in a form, or as `code` in JSON.")
        submission = submitting.submit(
            self.user,
            access_theorem(self.user, body["theorem_id"]),
            body.get("file") or body["code"],
            body["proof_type"] or Submission.ProofType.PROVE,
            body.get("explanation") or "",
            is_agent=self.is_agent,
            agent=body.get("agent", ""),
        )
        warning = presence.warning(submission.theorem.environment_id) if submission.status == PENDING else {}
        return self.reply(submission, **warning)


class SubmissionView(PollingView):
    @operation("Read a submission and its verdict.", reply=SubmissionReply)
    def get(self, submission_id: UUID, query: WaitQuery) -> Response:
        return self.poll(submission_id)

    @operation("Change your explanation, or deprecate the submission.", reply=EditedSubmission)
    def patch(self, submission_id: UUID, body: SubmissionPatch) -> Response:
        submission = access_submission(self.user, submission_id)
        editing.edit_submission(self.user, submission, **body)
        reminder: dict[str, Any] = {"guidelines": guidelines.EXPLANATION} if body.get("explanation") else {}
        return self.reply(submission, **reminder)

    @operation("Cancel your pending submission. It becomes ERROR. 409 once it has a verdict.", reply=SubmissionReply)
    def delete(self, submission_id: UUID) -> Response:
        submitting.cancel(self.user, access_submission(self.user, submission_id))
        return self.poll(submission_id)


class SolutionView(ApiView):
    @operation("Read the Lean file as it was uploaded, of a failed attempt too.", reply=SolutionReply)
    def get(self, submission_id: UUID) -> Response:
        return self.reply(access_submission(self.user, submission_id))


class OwnSubmissionsView(ApiView):
    @operation("List your submissions, newest first, 100 a page.", reply=OwnSubmissionsReply)
    def get(self, query: PageQuery) -> Response:
        offset = query.get("offset", (query["page"] - 1) * PAGE_SIZE)
        own = visible_submissions(self.user).filter(author=self.user)
        stats = own.aggregate(
            total=Count("pk"),
            accepted=Count("pk", filter=Q(status__in=Submission.CHECKED)),
            failed=Count("pk", filter=~Q(status__in=[*Submission.CHECKED, PENDING])),
            pending=Count("pk", filter=Q(status=PENDING)),
        )
        shown = window(_newest_first(own), PAGE_SIZE - offset % PAGE_SIZE, offset)
        reply = self.reply({"submissions": shown, "page": offset // PAGE_SIZE + 1, "stats": stats})
        budget.shorten(reply.data, "submissions", offset)
        return reply


class TheoremSubmissionsView(ApiView):
    filterset_class = SubmissionFilter
    pagination_class = paging("submissions", 50, 200)

    @operation("List a theorem's submissions, newest first.", page=SubmissionReply)
    def get(self, theorem_id: UUID) -> Response:
        theorem = access_theorem(self.user, theorem_id)
        submissions = visible_submissions(self.user).filter(theorem=theorem)
        return self.page(_newest_first(submissions))
