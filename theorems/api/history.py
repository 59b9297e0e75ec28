"""The record of verdicts, and of what rejudges have reopened."""

from uuid import UUID

from django.db.models import Q
from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_submission, access_theorem
from theorems.api.submissions import JudgedBy
from theorems.models import Rejudgement, Submission, Theorem, Verdict


class RejudgeReply(Schema):
    reason = TextField()
    result = ChoiceField(Rejudgement.Result.values)


class VerdictReply(Schema):
    status = ChoiceField(Submission.Status.values)
    event = ChoiceField(Verdict.Event.values, help_text="A sketch closes and reopens with its premises, without Lean.")
    in_force = serializers.BooleanField()
    error_code = TextField()
    error_message = TextField()
    seconds = serializers.FloatField(allow_null=True)
    judged_by = JudgedBy(source="*")
    rejudge = RejudgeReply(source="rejudgement", allow_null=True)
    created_at = serializers.DateTimeField()


class ReopeningCause(Schema):
    submission_id = serializers.UUIDField()
    theorem_id = serializers.UUIDField(source="submission.theorem_id")
    reason = TextField()
    status = ChoiceField(Submission.Status.values, source="verdict.status")
    error_message = TextField(source="verdict.error_message")


class ReopeningReply(Schema):
    earlier_status = ChoiceField([Theorem.Status.PROVED.value, Theorem.Status.DISPROVED.value])
    earlier_submission_id = serializers.UUIDField(source="earlier_solution_id")
    cause = ReopeningCause()
    created_at = serializers.DateTimeField()


class VerdictsView(ApiView):
    pagination_class = paging("verdicts", 50, 200)

    @operation("List every verdict that a submission has had, newest first.", page=VerdictReply)
    def get(self, submission_id: UUID) -> Response:
        submission = access_submission(self.user, submission_id)
        verdicts = submission.verdicts.select_related("rejudgement").annotate(in_force=Q(pk=submission.verdict_id or 0))
        return self.page(verdicts.order_by("-pk"))


class ReopeningsView(ApiView):
    pagination_class = paging("reopenings", 50, 200)

    @operation("List when a rejudge reopened this theorem, and why.", page=ReopeningReply)
    def get(self, theorem_id: UUID) -> Response:
        # A theorem rests only on work that is as visible as itself, so its reader may see the cause.
        reopenings = access_theorem(self.user, theorem_id).reopenings.all()
        reopenings = reopenings.select_related("cause__submission", "cause__verdict").defer("cause__submission__source")
        return self.page(reopenings.order_by("-pk"))
