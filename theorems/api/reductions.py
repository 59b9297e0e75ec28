from types import SimpleNamespace
from typing import Annotated, Any, NotRequired, TypedDict, cast
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me import waiting
from prove2me.api.fields import ChoiceField, TextField, TextFileField, WaitField
from prove2me.api.inputs import Key, many
from prove2me.api.operations import operation
from prove2me.api.views import ApiView
from prove2me.errors import Invalid
from theorems.access import access_theorem
from theorems.api.checks import LemmaReply, SpannedDiagnostic
from theorems.api.dead_sketches import Liveness
from theorems.api.fields import Agent, Description, Prose, Source, Tags, Title, WaitQuery
from theorems.graphs.dead_sketches import dead_lemmas
from theorems.models import Reduction, Submission
from theorems.queue import presence
from theorems.workbench import check_job, reducing


class DescribedLemma(TypedDict):
    name: Annotated[str, Key("theorem_name")]
    description: NotRequired[Description]
    title: NotRequired[Title]
    source: NotRequired[Source]
    tags: NotRequired[Tags]


class ReduceBody(TypedDict):
    theorem_id: str
    code: Annotated[str, TextFileField()]
    explanation: NotRequired[Prose]
    lemmas: NotRequired[Annotated[list[DescribedLemma], many(DescribedLemma)]]
    agent: NotRequired[Agent]
    wait: Annotated[int, WaitField()]


class ReductionReply(Liveness):
    id = serializers.UUIDField()
    status = ChoiceField(Submission.Status.values)
    error_message = TextField()
    error_code = TextField()
    diagnostics = SpannedDiagnostic(many=True)
    lemmas = LemmaReply(many=True)
    submission_id = serializers.UUIDField(allow_null=True)


class ReductionsView(ApiView):
    def show(self, reduction: Reduction, **extra: Any) -> Response:
        lemmas = [check_job.as_lemma(each) for each in reducing.lemmas_of(reduction)]
        sketch_id = reduction.submission_id
        dead = dead_lemmas([sketch_id])[sketch_id] if sketch_id else []
        return self.reply(SimpleNamespace(**vars(reduction), lemmas=lemmas, dead_lemmas=dead), **extra)


class ReduceView(ReductionsView):
    @operation(
        "Publish the theorems of `code` whose proof is `sorry`, and the rest as a sketch: all or nothing.",
        reply=ReductionReply,
        status=202,
        private_if=lambda view, body: access_theorem(view.user, body["theorem_id"]).is_private,
    )
    def post(self, body: ReduceBody) -> Response:
        sent: list[Any] = body.get("lemmas", [])
        described = {each.pop("name"): cast(reducing.Described, each) for each in sent}
        if len(described) < len(sent):
            raise Invalid("invalid", "`lemmas` describes one lemma twice.")
        theorem, explanation = access_theorem(self.user, body["theorem_id"]), body.get("explanation", "")
        reduction = reducing.reduce(
            self.user,
            theorem,
            body["code"],
            explanation,
            described,
            is_agent=self.is_agent,
            agent=body.get("agent", ""),
        )
        if not body["wait"]:
            return self.show(reduction, **presence.warning(theorem.environment_id))
        return waiting.follow(self.show(reduction), f"/api/v1/reductions/{reduction.pk}", body["wait"], finished=202)


class ReductionView(ReductionsView):
    @operation("Read one of your reductions.", reply=ReductionReply)
    def get(self, reduction_id: UUID, query: WaitQuery) -> Response:
        reduction = reducing.access_reduction(self.user, reduction_id)
        if not reduction.is_pending:
            return self.show(reduction)
        return waiting.hold(self.show(reduction, **presence.warning(reduction.job.environment_id)), reduction.pk)
