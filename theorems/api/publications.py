from typing import Annotated, Any, Literal, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me import waiting
from prove2me.accounts.models import User
from prove2me.api.fields import MAX_TITLE, ChoiceField, TextField
from prove2me.api.inputs import Key, many, validate
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.parts import sent_body
from prove2me.api.privacy import VISIBILITIES, Privacy
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Invalid, TooLarge
from prove2me.teams.access import chosen_team
from theorems.access import access_publication, own_publications
from theorems.api import guidelines
from theorems.api.fields import (
    DECLARATION_BYTES,
    MAX_PROSE,
    Agent,
    Description,
    DiagnosticReply,
    OptionalText,
    Source,
    Tags,
    Title,
    WaitQuery,
)
from theorems.environments import registry
from theorems.models import Publication
from theorems.publications import publishing
from theorems.queue import presence

POLL = "Poll GET /api/v1/publish-jobs/{job_id}?wait=60 until the status is PUBLISHED, FAILED or ERROR."


class Placement(Privacy, total=False):
    env: Annotated[str, OptionalText(help_text="A mathlib_rev; the default environment if left out.")]
    replace: Annotated[bool, serializers.BooleanField(help_text="Replace your private work of that name, if any.")]


class ProblemsBody(Placement):
    """The view checks each problem by itself, so that one refusal does not stop the others."""

    problems: NotRequired[Annotated[list[Any], serializers.ListField(allow_empty=False)]]
    agent: NotRequired[Agent]


class ProblemBody(TypedDict):
    name: Annotated[str, Key("theorem_name")]
    formal_statement: str
    description: Description
    title: NotRequired[Title]
    preamble: NotRequired[Annotated[str, OptionalText()]]
    source: NotRequired[Source]
    tags: NotRequired[Tags]
    agent: NotRequired[Agent]


class DefinitionBody(TypedDict):
    name: Annotated[str, Key("definition_name")]
    code: Annotated[str, Key("definition")]
    title: NotRequired[Annotated[str, Key("definition_title", OptionalText(max_length=MAX_TITLE))]]
    description: NotRequired[Annotated[str, Key("natural_language_statement", OptionalText(max_length=MAX_PROSE))]]
    source: NotRequired[Source]
    tags: NotRequired[Tags]
    agent: NotRequired[Agent]


class PlacedProblem(ProblemBody, Placement):
    pass


class ProblemBatch(Placement):
    problems: Annotated[list[PlacedProblem], many(PlacedProblem)]
    agent: NotRequired[Agent]


class PlacedDefinition(TypedDict):
    definition: DefinitionBody
    place: Placement


class QueuedProblem(Schema):
    job_id = serializers.UUIDField(source="id")
    name = TextField()
    status = ChoiceField(Publication.Status.values)


class RefusedProblem(Schema):
    index = serializers.IntegerField()
    name = TextField()
    error = TextField(source="reason")
    reason = TextField()
    code = TextField()


class ProblemsReply(Schema):
    jobs = QueuedProblem(many=True)
    errors = RefusedProblem(many=True)  # type: ignore[assignment]
    message = TextField()
    guidelines = TextField()


class QueuedDefinition(Schema):
    job_id = serializers.UUIDField(source="id")
    definition_name = TextField(source="name")
    status = ChoiceField(Publication.Status.values)
    message = serializers.SerializerMethodField()
    guidelines = TextField(default=guidelines.STATEMENT)

    def get_message(self, publication: Publication) -> str:
        return POLL.format(job_id=publication.pk)


class JobReply(Schema):
    id = serializers.UUIDField()
    kind = ChoiceField(["problem", "definition"])
    theorem_name = TextField(source="name")
    theorem_title = TextField(source="title")
    formal_statement = TextField()
    natural_language_statement = TextField(source="description")
    definitions = TextField(source="preamble", help_text="A problem's preamble, or a definition's code.")
    source = TextField()  # type: ignore[assignment]
    tags = serializers.ListField(child=TextField())
    agent = TextField()
    visibility = ChoiceField(VISIBILITIES)
    team_id = serializers.UUIDField(allow_null=True)
    status = ChoiceField(Publication.Status.values)
    error_message = TextField()
    error_code = TextField()
    retryable = serializers.BooleanField()
    diagnostics = DiagnosticReply(many=True)
    theorem_id = serializers.UUIDField(allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


class JobsQuery(TypedDict, total=False):
    status: Annotated[str, ChoiceField(Publication.Status.values)]
    kind: Literal["problem", "definition"]


def destination_of(sender: User, place: Placement) -> publishing.Destination:
    environment, team_id = registry.find(place.get("env")), chosen_team(sender, place.get("team_id"))
    return publishing.Destination(environment, place.get("is_private", False) or bool(team_id), team_id)


def _warning(publications: list[Publication]) -> dict[str, Any]:
    unfinished = [each for each in publications if each.status in Publication.UNFINISHED]
    return presence.warning(unfinished[0].environment_id) if unfinished else {}


class SubmitProblemView(ApiView):
    @operation(
        "Queue one problem, or a batch under `problems`. `errors` lists any that are refused at once.",
        choose=lambda view, sent: PlacedProblem if sent.get("problems") is None else ProblemBatch,
        shown_as=(PlacedProblem, ProblemBatch),
        reply=ProblemsReply,
        status=202,
    )
    def post(self, body: ProblemsBody) -> Response:
        sent = body.get("problems", [sent_body(self.request)])
        publishing.require_batch_size(len(sent))
        to = destination_of(self.user, body)
        items, refused, replace = [], [], body.get("replace", False)
        for index, problem in enumerate(sent):
            try:
                _require_no_placement(problem, to, replace=replace)
                fields = validate(ProblemBody, problem)
                fields["agent"] = fields.get("agent") or body.get("agent", "")
                items.append(publishing.problem(**fields))
            except (Invalid, TooLarge) as error:
                if isinstance(error, TooLarge) and "problems" not in body:
                    raise
                name = problem.get("theorem_name", "") if isinstance(problem, dict) else ""
                refused.append({"index": index, "name": name or "", "reason": error.message, "code": error.code})
        queued = publishing.publish(self.user, items, to, replace=replace)
        advice = POLL if queued else "See `errors`."
        reply = {"jobs": queued, "errors": refused, "message": f"{len(queued)}/{len(sent)} queued. {advice}"}
        return self.reply(reply | {"guidelines": guidelines.STATEMENT}, **_warning(queued))


def _require_no_placement(problem: Any, to: publishing.Destination, *, replace: bool) -> None:
    """Ignoring these inside a batch, as unknown keys are, would publish for good what was meant to be elsewhere."""
    own = validate(Placement, problem)
    if own.get("is_private") and not to.is_private:
        raise Invalid("misplaced_key", "Privacy applies to the whole batch: put `private` beside `problems`.")
    if own.get("team_id") not in (None, to.team_id):
        raise Invalid("misplaced_key", "`team_id` applies to the whole batch: put it beside `problems`.")
    if own.get("replace", replace) != replace:
        raise Invalid("misplaced_key", "`replace` applies to the whole batch: put it beside `problems`.")
    if not to.environment.revision.startswith(own.get("env", "")):
        raise Invalid("misplaced_key", "`env` applies to the whole batch: put it beside `problems`.")


class SubmitDefinitionView(ApiView):
    @operation("Queue a definition.", reply=QueuedDefinition, status=202)
    def post(self, body: PlacedDefinition) -> Response:
        to, definition = destination_of(self.user, body["place"]), publishing.definition(**body["definition"])
        (queued,) = publishing.publish(self.user, [definition], to, replace=body["place"].get("replace", False))
        return self.reply(queued, **_warning([queued]))


class JobsView(ApiView):
    pagination_class = paging("publish_jobs", 50, 200, weight=DECLARATION_BYTES)

    @operation("List your publish jobs, newest first.", page=JobReply)
    def get(self, query: JobsQuery) -> Response:
        jobs = own_publications(self.user).order_by("-created_at")
        if "status" in query:
            jobs = jobs.filter(status=query["status"])
        if "kind" in query:
            jobs = (jobs.filter if query["kind"] == "definition" else jobs.exclude)(formal_statement="")
        return self.page(jobs)


class JobView(ApiView):
    @operation("Read one of your publish jobs.", reply=JobReply)
    def get(self, job_id: UUID, query: WaitQuery) -> Response:
        job = access_publication(self.user, job_id)
        reply = self.reply(job, **_warning([job]))
        return waiting.hold(reply, job.pk) if job.status in Publication.UNFINISHED else reply

    @operation("Cancel one of your publish jobs. It becomes ERROR. 409 once it has finished.", reply=JobReply)
    def delete(self, job_id: UUID) -> Response:
        job = access_publication(self.user, job_id)
        publishing.cancel(job)
        return self.reply(job)
