from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api import budget
from prove2me.api.fields import ChoiceField, ClampedIntegerField, TextField
from prove2me.api.operations import any_of, operation
from prove2me.api.paging import MAX_OFFSET, paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import NotFound
from theorems.access import access_submission, access_theorem
from theorems.api.claims import ClaimReply
from theorems.api.dead_sketches import Liveness
from theorems.api.fields import sizes_of
from theorems.api.theorems import AuditReply, CompactTheorem, Metadata
from theorems.graphs import drawing, frontier, nodes
from theorems.graphs.decompositions import decompositions_of
from theorems.models import Submission, Theorem


class Child(Schema):
    theorem_title = TextField(source="title")
    ordinal = serializers.IntegerField()
    deprecated_at = serializers.DateTimeField(allow_null=True)
    mathlib_rev = TextField(source="environment.revision")


class TheoremChild(Child):
    theorem_id = serializers.UUIDField(source="id")
    theorem_name = TextField(source="name")
    status = ChoiceField(Theorem.Status.values)
    used = serializers.BooleanField(help_text="False for a theorem that a proof imports but does not rest on.")


class DefinitionChild(Child):
    definition_id = serializers.UUIDField(source="id")
    definition_name = TextField(source="name")
    used = serializers.BooleanField(source="*", help_text="Always true: the judge tracks only theorems.")


@extend_schema_field(any_of("AnyChild", [TheoremChild, DefinitionChild]))
class ChildField(serializers.Field[Theorem, Any, Any, Any]):
    def __init__(self) -> None:
        super().__init__()
        self.theorem, self.definition = TheoremChild(), DefinitionChild()

    def to_representation(self, value: Theorem) -> Any:
        return (self.definition if value.status == Theorem.Status.DEFINITION else self.theorem).to_representation(value)


class DecompositionReply(Liveness):
    submission_id = serializers.UUIDField(allow_null=True)
    created_by = serializers.UUIDField()
    created_at = serializers.DateTimeField()
    deprecated_at = serializers.DateTimeField(allow_null=True)
    deprecated_by = serializers.UUIDField(allow_null=True)
    children = serializers.ListField(child=ChildField())


class DecompositionsReply(Schema):
    theorem_id = serializers.UUIDField()
    decompositions = DecompositionReply(many=True)


class GraphQuery(TypedDict):
    depth: Annotated[int, ClampedIntegerField(min_value=0, ceiling=10, default=5)]
    expand_node: NotRequired[Annotated[str, TextField(max_length=100)]]
    direction: Annotated[str, ChoiceField(["children", "parents"], default="children")]
    offset: Annotated[int, serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, default=0)]
    sketch_offset: Annotated[int, serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, default=0)]


class Ends(Schema):
    source = TextField()  # type: ignore[assignment]
    target = TextField()


class EdgeReply(Ends):
    kind = ChoiceField(["structural", "sketch"])


class MissingEdgeReply(Ends):
    hidden_by_definitions = serializers.BooleanField()


class DrawnTheorem(CompactTheorem, Metadata):
    audits = AuditReply(many=True)


class TheoremNodeReply(Schema):
    """Its keys stand beside those of a `DrawnTheorem`."""

    node_type = ChoiceField(["theorem"], default="theorem")
    node_id = serializers.UUIDField(source="theorem.id")
    has_more_children = serializers.BooleanField()
    has_more_parents = serializers.BooleanField()
    missing_children = MissingEdgeReply(many=True)


class DrawnNode(TheoremNodeReply, DrawnTheorem):
    pass


class SketchNodeReply(Liveness):
    node_type = ChoiceField(["sketch"], default="sketch")
    node_id = TextField()
    submission_id = serializers.UUIDField(source="submission.id")
    parent_theorem_id = serializers.UUIDField(source="submission.theorem_id")
    status = ChoiceField(Submission.CHECKED, source="submission.status")
    proof_type = ChoiceField(Submission.ProofType.values, source="submission.proof_type")
    username = TextField(source="submission.author.username")
    explanation = TextField(source="submission.explanation")
    child_count = serializers.IntegerField()
    created_at = serializers.DateTimeField(source="submission.created_at")
    deprecated_at = serializers.DateTimeField(source="submission.deprecated_at", allow_null=True)


@extend_schema_field(any_of("AnyNode", [DrawnNode, SketchNodeReply]))
class NodeField(serializers.Field[nodes.TheoremNode | nodes.SketchNode, Any, Any, Any]):
    def __init__(self) -> None:
        super().__init__()
        self.theorem, self.node, self.sketch = DrawnTheorem(), TheoremNodeReply(), SketchNodeReply()

    def to_representation(self, value: nodes.TheoremNode | nodes.SketchNode) -> Any:
        if isinstance(value, nodes.SketchNode):
            return self.sketch.to_representation(value)
        return self.theorem.to_representation(value.theorem) | self.node.to_representation(value)


class GraphReply(Schema):
    root_id = serializers.UUIDField()
    nodes = serializers.ListField(child=NodeField())
    edges = EdgeReply(source="drawing.edges", many=True)
    depth = serializers.IntegerField(source="drawing.depth")
    has_hidden_deprecated = serializers.BooleanField()
    has_hidden_deprecated_sketches = serializers.BooleanField()
    next_offset = serializers.IntegerField(source="drawing.next_offset", allow_null=True)
    next_sketch_offset = serializers.IntegerField(source="drawing.next_sketch_offset", allow_null=True)


class LeavesQuery(TypedDict):
    unclaimed: Annotated[bool, serializers.BooleanField(default=False)]


class LeafReply(Schema):
    theorem_id = serializers.UUIDField(source="id")
    theorem_name = TextField(source="name")
    status = ChoiceField([Theorem.Status.OPEN])
    closability = serializers.IntegerField()
    claimed_by = ClaimReply(source="claim", allow_null=True)


class OpenLeavesReply(Schema):
    root_id = serializers.UUIDField()
    open_leaves = LeafReply(many=True)
    total = serializers.IntegerField()


class DecompositionsView(ApiView):
    @operation("List what the statement and each checked proof of it import.", reply=DecompositionsReply)
    def get(self, theorem_id: UUID) -> Response:
        found = decompositions_of(self.user, access_theorem(self.user, theorem_id))
        return self.reply({"theorem_id": theorem_id, "decompositions": found})


class GraphView(ApiView):
    @operation("Read the graph under a theorem, or page through the neighbours of `expand_node`.", reply=GraphReply)
    def get(self, theorem_id: UUID, query: GraphQuery) -> Response:
        root = access_theorem(self.user, theorem_id)
        if "expand_node" in query:
            drawn = self._expand(query["expand_node"], query["direction"], query["offset"], query["sketch_offset"])
        else:
            drawn = drawing.overview(self.user, root.pk, query["depth"])
        sizes, warnings = sizes_of(drawn.theorems), []
        with_lean = list(drawn.theorems)[: budget.fitting(sizes[pk] for pk in drawn.theorems)]
        if len(with_lean) < len(drawn.theorems):
            warnings.append("The graph is so large that the last theorems come without their Lean: read them by id.")
        if not drawn.with_definitions:
            warnings.append(
                f"The graph has more than {drawing.MAX_NODES} nodes or {drawing.MAX_EDGES} edges, so it is shown to "
                f"depth {drawn.depth} and without definitions: use expand_node for the rest."
            )
        extra: dict[str, Any] = {"warning": " ".join(warnings)} if warnings else {}
        return self.reply(nodes.fill(self.user, root.pk, drawn, with_lean), **extra)

    def _expand(self, expand_node: str, direction: str, offset: int, sketch_offset: int) -> drawing.Drawing:
        if not expand_node.startswith(drawing.SKETCH_PREFIX):
            expand = drawing.children if direction == "children" else drawing.parents
            return expand(self.user, access_theorem(self.user, expand_node).pk, offset, sketch_offset)
        proof = access_submission(self.user, expand_node.removeprefix(drawing.SKETCH_PREFIX))
        if proof.status not in Submission.CHECKED or proof.deprecated_at:
            raise NotFound
        return drawing.sketch(self.user, proof.pk, proof.theorem_id, offset, with_children=direction == "children")


class OpenLeavesView(ApiView):
    pagination_class = paging("open_leaves", 15, 200)

    @operation(
        "List the Open theorems under this one that are left to prove, highest `closability` first.",
        reply=OpenLeavesReply,
    )
    def get(self, theorem_id: UUID, query: LeavesQuery) -> Response:
        root = access_theorem(self.user, theorem_id)
        limit, offset = self.pagination_class.bounds(self.request)
        leaves = frontier.open_leaves(self.user, root)
        if query["unclaimed"]:
            leaves = [leaf for leaf in frontier.with_claims(leaves) if not leaf.claim]
        shown = frontier.with_claims(leaves[offset : offset + limit])
        return self.reply({"root_id": root.pk, "open_leaves": shown, "total": len(leaves)})
