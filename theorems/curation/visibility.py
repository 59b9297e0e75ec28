"""Making private work public, which is for good."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple, dataclass
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.digests import digest_of
from prove2me.errors import Conflict, Forbidden, NotFound
from theorems import claims, standing
from theorems.locks import lock_environment
from theorems.models import Rating, Submission, SubmissionImport, Theorem
from theorems.publications import dependencies
from theorems.submissions import submitting

disclosing = Signal()
"""Higher apps add to `attachments` what would show if the theorems with these `theorem_ids` were public."""

# Public work stands on public work alone, so the walk ends wherever it meets some.
PRIVATE_CLOSURE = """
WITH RECURSIVE reached(id, module_id) AS (
    SELECT id, module_id FROM theorems_theorem WHERE id = ANY(%s) AND is_private
    UNION
    SELECT needed.id, needed.module_id FROM reached, LATERAL (
        SELECT theorem.id, theorem.module_id, theorem.is_private FROM theorems_moduleimport edge
        JOIN theorems_theorem theorem ON theorem.module_id = edge.imported_id
        WHERE edge.module_id = reached.module_id
        UNION ALL
        SELECT theorem.id, theorem.module_id, theorem.is_private FROM theorems_submission proof
        JOIN theorems_submissionimport edge ON edge.submission_id = proof.id
        JOIN theorems_theorem theorem ON theorem.id = edge.imported_id
        WHERE proof.theorem_id = reached.id AND proof.status IN ('ACCEPTED', 'SKETCH_ACCEPTED')
    ) needed WHERE needed.is_private
)
SELECT id FROM reached ORDER BY id
"""


@dataclass(frozen=True)
class Attachment:
    """Something that is as visible as the work that it belongs to, such as a submission or a lesson."""

    kind: str
    id: UUID | int
    heading: str
    text: str


@dataclass(frozen=True)
class Disclosure:
    """All that becomes public in one step."""

    theorems: list[Theorem]
    attachments: list[Attachment]

    @property
    def theorem_ids(self) -> list[UUID]:
        return [theorem.pk for theorem in self.theorems]

    @property
    def digest(self) -> str:
        theorems = [[theorem.digest, theorem.tags] for theorem in self.theorems]
        return digest_of(theorems, [astuple(each) for each in self.attachments])


def make_own_public(owner: User, theorem: Theorem) -> Disclosure:
    if theorem.creator_id != owner.pk:
        raise Forbidden("not_owner", "Only its submitter may make a theorem public, and this one is public already.")
    return make_public(owner, [theorem])


@transaction.atomic
def make_public(owner: User, theorems: Sequence[Theorem]) -> Disclosure:
    """Publish exactly what `disclosure_of` lists. Roots that are public already are passed over, whoever owns them."""
    if any(each.is_private and each.creator_id != owner.pk for each in theorems):
        raise NotFound
    lock_environment(*(each.environment_id for each in theorems))
    disclosure = disclosure_of(owner, theorems)
    released = disclosure.theorem_ids
    submitting.require_up_to_date(disclosure.theorems)
    _require_no_metaprograms(owner, released)
    if pending := Submission.objects.filter(theorem__in=released, status=Submission.Status.PENDING).first():
        raise Conflict(
            "submission_pending",
            f"Submission {pending.pk} is pending, so what it imports is not known yet: wait for its verdict.",
        )
    with standing.tallying(released):
        Theorem.objects.filter(pk__in=released).update(is_private=False, team=None)
        freed = [str(each.id) for each in disclosure.attachments if each.kind == "submission"]
        Submission.objects.filter(pk__in=freed).update(is_private=False, team=None, updated_at=timezone.now())
    for theorem in theorems:
        theorem.is_private = False
    return disclosure


def _require_no_metaprograms(sender: User, released: Collection[UUID]) -> None:
    """A pushed project may hold some, but in public only an admin may vouch for code that runs in others' files."""
    found = Theorem.objects.filter(pk__in=released, module__has_metaprograms=True).order_by("created_at")
    if not sender.is_admin and (names := dependencies.listed(list(found.only("module_name")))):
        raise Forbidden("metaprogram", f"Only an admin may make macros and other metaprograms public: {names}.")


def disclosure_of(owner: User, roots: Sequence[Theorem]) -> Disclosure:
    """These theorems, all that they and their checked proofs import, and what is attached to any of them."""
    with connection.cursor() as cursor:
        cursor.execute(PRIVATE_CLOSURE, [[each.pk for each in roots]])
        released: list[UUID] = [pk for (pk,) in cursor]
    ratings = Rating.objects.filter(theorem__in=released).values_list("pk", "theorem__name", "score", "reasoning")
    claimed = claims.live().filter(theorem__in=released).values_list("pk", "theorem__name", "note")
    attachments = [
        *_freed_submissions(owner, released),
        *(Attachment("rating", pk, f"{score} for {name}", text) for pk, name, score, text in ratings.order_by("pk")),
        *(Attachment("claim", *row) for row in claimed.order_by("pk")),
    ]
    disclosing.send(Theorem, theorem_ids=released, attachments=attachments)
    theorems = Theorem.objects.filter(pk__in=released).prefetch_related("audits").order_by("created_at", "pk")
    return Disclosure(list(theorems), attachments)


def still_private(released: Collection[UUID]) -> QuerySet[Theorem]:
    return Theorem.objects.filter(is_private=True).exclude(pk__in=released)


def _freed_submissions(owner: User, released: Collection[UUID]) -> Iterator[Attachment]:
    """A submission is as visible as its theorem and its imports, so attempts on public theorems can be among these."""
    importers = SubmissionImport.objects.filter(imported__in=released).values_list("submission_id", flat=True)
    touched = Submission.objects.filter(Q(theorem__in=released) | Q(pk__in=list(importers)), is_private=True)
    hidden = still_private(released)
    freed = touched.exclude(theorem__in=hidden).exclude(imports__imported__in=hidden).order_by("created_at", "pk")
    fields = ("pk", "status", "theorem__name", "theorem__environment_id", "source", "explanation")
    for pk, status, name, environment_id, source, explanation in freed.values_list(*fields).iterator(100):
        if status in Submission.CHECKED or not dependencies.may_be_private(owner.pk, environment_id, source, released):
            yield Attachment("submission", pk, f"{status} on {name}", explanation)
