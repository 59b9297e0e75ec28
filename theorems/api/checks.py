from types import SimpleNamespace
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me import waiting
from prove2me.api.fields import MAX_WAIT_SECONDS, ChoiceField, TextField, TextFileField, WaitField
from prove2me.api.inputs import Key, schema_of
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Invalid
from theorems.access import access_theorem
from theorems.api.dead_sketches import Liveness
from theorems.api.fields import (
    Agent,
    DiagnosticReply,
    FindingReply,
    OptionalText,
    Prose,
    Source,
    Tags,
    Title,
    WaitQuery,
)
from theorems.api.publications import Placement, destination_of
from theorems.environments import registry
from theorems.graphs.dead_sketches import dead_among
from theorems.models import Check, Submission, Theorem
from theorems.publications import publishing
from theorems.queue import presence
from theorems.workbench import check_job, checking

TIMEOUT = "Seconds that Lean may take. More than the judge's limit counts as that limit."


class CheckedProblem(Placement):
    """As for /submit-problem, but it needs no description yet."""

    name: Annotated[str, Key("theorem_name")]
    formal_statement: str
    preamble: NotRequired[Annotated[str, OptionalText()]]
    natural_language_statement: NotRequired[Prose]
    title: NotRequired[Title]
    source: NotRequired[Source]
    tags: NotRequired[Tags]
    agent: NotRequired[Agent]


class CheckBody(TypedDict):
    code: NotRequired[Annotated[str, TextFileField()]]
    theorem_id: NotRequired[str]
    proof_type: Annotated[str, ChoiceField(Submission.ProofType.values, default="prove")]
    extract: Annotated[bool, serializers.BooleanField(default=False, help_text="Make each `sorry` a lemma.")]
    problem: NotRequired[Annotated[Any, schema_of(CheckedProblem)()]]
    env: NotRequired[Annotated[str, OptionalText(help_text="A mathlib_rev; the default environment if left out.")]]
    timeout: Annotated[int, serializers.IntegerField(min_value=1, default=checking.TIMEOUT, help_text=TIMEOUT)]
    wait: Annotated[int, WaitField(default=MAX_WAIT_SECONDS)]


class SpannedDiagnostic(DiagnosticReply):
    end_line = serializers.IntegerField(allow_null=True)
    end_column = serializers.IntegerField(allow_null=True)


class GoalAt(Schema):
    line = serializers.IntegerField()
    column = serializers.IntegerField()
    goal = TextField()


class LemmaReply(Schema):
    theorem_id = serializers.UUIDField()
    theorem_name = TextField()
    status = ChoiceField(Theorem.Status.values)


class HoleReply(Schema):
    line = serializers.IntegerField()
    column = serializers.IntegerField()
    lemmas = serializers.ListField(child=TextField())
    reason = TextField(help_text="Why it stays a `sorry`, if it does.")


class CheckReply(Liveness):
    id = serializers.UUIDField()
    status = ChoiceField([check_job.OK, *Submission.Status.values])
    error_message = TextField()
    error_code = TextField()
    diagnostics = SpannedDiagnostic(many=True)
    goals = GoalAt(many=True, help_text="One for each `sorry` and each unsolved goal.")
    seconds = serializers.FloatField(allow_null=True)
    premises = LemmaReply(source="extras.premises", many=True, required=False)
    checked_statement = TextField(source="extras.checked_statement", required=False)
    findings = FindingReply(source="extras.findings", many=True, required=False)
    extracted = TextField(source="extras.extracted", required=False, help_text="The file, ready for POST /reduce.")
    holes = HoleReply(source="extras.holes", many=True, required=False)


class ChecksView(ApiView):
    def show(self, check: Check, **extra: Any) -> Response:
        dead = dead_among([each["theorem_id"] for each in check.extras.get("premises", [])])
        return self.reply(SimpleNamespace(**vars(check), dead_lemmas=dead), **extra)


class QuickCheckView(ChecksView):
    @operation(
        "Try something and leave no trace: `code` alone, `code` as a proof of `theorem_id`, or a `problem`. "
        "202 if it has not finished after `wait` seconds.",
        reply=CheckReply,
        status=(200, 202),
        private_if=lambda view, body: True,
    )
    def post(self, body: CheckBody) -> Response:
        check = self._queue(body)
        if not body["wait"]:
            return self.show(check, status=202, **presence.warning(check.job.environment_id))
        return waiting.follow(self.show(check, status=202), f"/api/v1/checks/{check.pk}", body["wait"], finished=200)

    def _queue(self, body: CheckBody) -> Check:
        if ("code" in body) == ("problem" in body) or body.keys() >= {"problem", "theorem_id"}:
            raise Invalid("invalid", "Send `code` alone, or `code` with `theorem_id`, or `problem` alone.")
        if "problem" in body:
            sent: CheckedProblem = body["problem"]
            problem = publishing.problem(sent["name"], sent["formal_statement"], "", preamble=sent.get("preamble", ""))
            sent["env"] = sent.get("env") or body.get("env", "")
            to, replace = destination_of(self.user, sent), sent.get("replace", False)
            return checking.check_problem(self.user, problem, to, replace=replace, timeout=body["timeout"])
        if "theorem_id" not in body:
            return checking.check_code(
                self.user,
                registry.find(body.get("env")),
                body["code"],
                extract=body["extract"],
                timeout=body["timeout"],
            )
        theorem = access_theorem(self.user, body["theorem_id"])
        if body.get("env") and registry.find(body["env"]) != theorem.environment:
            raise Invalid("wrong_environment", "A proof is checked in its theorem's environment: leave `env` out.")
        return checking.check_proof(
            self.user, theorem, body["code"], body["proof_type"], extract=body["extract"], timeout=body["timeout"]
        )


class CheckResultView(ChecksView):
    @operation("Read one of your checks. It is gone after an hour.", reply=CheckReply)
    def get(self, check_id: UUID, query: WaitQuery) -> Response:
        check = checking.access_check(self.user, check_id)
        if not check.is_pending:
            return self.show(check)
        return waiting.hold(self.show(check, **presence.warning(check.job.environment_id)), check.pk)
