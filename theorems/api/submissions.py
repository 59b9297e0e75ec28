from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me import waiting
from prove2me.api.fields import ChoiceField, TextField, TextFileField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging, window
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Invalid
from theorems.access import access_submission, access_theorem, visible_submissions
from theorems.api import guidelines
from theorems.api.fields import MAX_PROSE, CommaList, DiagnosticReply, OptionalText, WaitQuery
from theorems.curation import editing
from theorems.models import Submission
from theorems.queue import jobs, presence
from theorems.submissions import submitting

PAGE_SIZE = 100
PENDING = Submission.Status.PENDING


class VerifyBody(Schema):
    theorem_id = TextField()
    file = TextFileField(required=False)
    code = TextField(required=False)
    proof_type = ChoiceField(Submission.ProofType.values, default="prove", allow_blank=True)
    explanation = TextFileField(required=False, allow_blank=True, allow_null=True, max_length=MAX_PROSE)


class VerifyQuery(WaitQuery):
    submission_id = TextField()


class PageQuery(Schema):
    page = serializers.IntegerField(min_value=1, max_value=10**7, default=1)


class TheoremSubmissionsQuery(Schema):
    status = CommaList(child=ChoiceField(Submission.Status.values), required=False)
    first = serializers.BooleanField(default=False)


class SubmissionPatch(Schema):
    explanation = OptionalText(max_length=MAX_PROSE)
    deprecated = serializers.BooleanField()


class QueuedReply(Schema):
    submission_id = serializers.UUIDField(source="id")
    status = ChoiceField(Submission.Status.values)
    message = serializers.SerializerMethodField()
    guidelines = serializers.SerializerMethodField()

    def get_message(self, submission: Submission) -> str:
        return f"Poll GET /api/v1/verify?submission_id={submission.pk}&wait=60 until the status is not PENDING."

    def get_guidelines(self, submission: Submission) -> str:
        return guidelines.EXPLANATION if submission.explanation else guidelines.NO_EXPLANATION


class JudgedBy(Schema):
    toolchain = TextField()
    mathlib_rev = TextField(source="library_revision")
    judge_version = TextField()


class SubmissionList(serializers.ListSerializer[Submission]):
    def to_representation(self, data: Any) -> list[Any]:
        rows = list(data)
        self.positions = jobs.positions([row.job_id for row in rows if row.status == PENDING])
        return super().to_representation(rows)


class SubmissionReply(Schema):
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
    vote_count = serializers.IntegerField()
    queue_position = serializers.SerializerMethodField()
    seconds = serializers.FloatField(source="verdict.seconds", allow_null=True)
    judged_by = JudgedBy(source="verdict", allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    accepted_at = serializers.DateTimeField(allow_null=True)
    deprecated_at = serializers.DateTimeField(allow_null=True)

    class Meta:
        list_serializer_class = SubmissionList

    def get_queue_position(self, submission: Submission) -> int | None:
        if submission.status != PENDING:
            return None
        if isinstance(self.parent, SubmissionList):
            return self.parent.positions[submission.job_id]
        return jobs.positions([submission.job_id])[submission.job_id]


class EditedSubmission(SubmissionReply):
    guidelines = TextField(required=False)


class Stats(Schema):
    total = serializers.IntegerField()
    accepted = serializers.IntegerField()
    failed = serializers.IntegerField()
    pending = serializers.IntegerField()


class OwnSubmissionsReply(Schema):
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
            return self.reply(SubmissionReply, submission)
        reply = self.reply(SubmissionReply, submission, **presence.warning(submission.job.environment_id))
        return waiting.hold(reply, submission.pk)


class VerifyView(PollingView):
    @operation("Read a submission and its verdict.", query=VerifyQuery, reply=SubmissionReply)
    def get(self, request: Request) -> Response:
        return self.poll(self.query(VerifyQuery)["submission_id"])

    @operation(
        "Queue a proof or a disproof: as `file` in a form, or as `code` in JSON.",
        body=VerifyBody,
        reply=QueuedReply,
        status=202,
    )
    def post(self, request: Request) -> Response:
        body = self.body(VerifyBody)
        if ("file" in body) == ("code" in body):
            raise Invalid("invalid", "Send the proof once: as `file` in a form, or as `code` in JSON.")
        submission = submitting.submit(
            self.user,
            access_theorem(self.user, body["theorem_id"]),
            body.get("file") or body["code"],
            body["proof_type"] or Submission.ProofType.PROVE,
            body.get("explanation") or "",
            is_agent=self.is_agent,
        )
        warning = presence.warning(submission.theorem.environment_id) if submission.status == PENDING else {}
        return self.reply(QueuedReply, submission, status=202, **warning)


class SubmissionView(PollingView):
    @operation("Read a submission and its verdict.", query=WaitQuery, reply=SubmissionReply)
    def get(self, request: Request, submission_id: UUID) -> Response:
        self.query(WaitQuery)
        return self.poll(submission_id)

    @operation("Change your explanation, or deprecate the submission.", body=SubmissionPatch, reply=EditedSubmission)
    def patch(self, request: Request, submission_id: UUID) -> Response:
        submission = access_submission(self.user, submission_id)
        changes = self.body(SubmissionPatch)
        editing.edit_submission(self.user, submission, **changes)
        reminder: dict[str, Any] = {"guidelines": guidelines.EXPLANATION} if changes.get("explanation") else {}
        return self.reply(EditedSubmission, submission, **reminder)


class SolutionView(ApiView):
    @operation("Read the Lean file as it was uploaded, of a failed attempt too.", reply=SolutionReply)
    def get(self, request: Request, submission_id: UUID) -> Response:
        return self.reply(SolutionReply, access_submission(self.user, submission_id))


class OwnSubmissionsView(ApiView):
    @operation("List your submissions, newest first, 100 a page.", query=PageQuery, reply=OwnSubmissionsReply)
    def get(self, request: Request) -> Response:
        page = self.query(PageQuery)["page"]
        own = Submission.objects.filter(author=self.user)
        stats = own.aggregate(
            total=Count("pk"),
            accepted=Count("pk", filter=Q(status__in=Submission.CHECKED)),
            failed=Count("pk", filter=~Q(status__in=[*Submission.CHECKED, PENDING])),
            pending=Count("pk", filter=Q(status=PENDING)),
        )
        shown = window(_newest_first(own), PAGE_SIZE, (page - 1) * PAGE_SIZE)
        return self.reply(OwnSubmissionsReply, {"submissions": shown, "page": page, "stats": stats})


class TheoremSubmissionsView(ApiView):
    paging = Paging("submissions", 50, 200)

    @operation(
        "List a theorem's submissions, newest first.", query=TheoremSubmissionsQuery, page=paging.of(SubmissionReply)
    )
    def get(self, request: Request, theorem_id: UUID) -> Response:
        theorem = access_theorem(self.user, theorem_id)
        query = self.query(TheoremSubmissionsQuery)
        submissions = visible_submissions(self.user).filter(theorem=theorem)
        if query["first"]:
            submissions = submissions.filter(settled=theorem)
        if query.get("status"):
            submissions = submissions.filter(status__in=query["status"])
        return self.page(self.paging, SubmissionReply, _newest_first(submissions))
