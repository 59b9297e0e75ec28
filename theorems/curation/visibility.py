"""Making private work public, which is for good."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple, dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.database import sql
from prove2me.digests import digest_of, require_unchanged
from prove2me.errors import Conflict, Forbidden, NotFound
from prove2me.teams.access import controls, is_member
from prove2me.teams.models import Work
from theorems import claims, standing
from theorems.locks import lock_environment, lock_environment_of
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
    status: str = ""
    """Only a submission has one."""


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


@transaction.atomic
def make_own_public(owner: User, theorem: Theorem, digest: str | None = None) -> Disclosure:
    lock_environment_of(theorem)
    if not theorem.is_private and theorem.creator_id != owner.pk:
        raise Forbidden("not_owner", "Only its submitter may make a theorem public, and this one is public already.")
    return make_public(owner, [theorem], digest)


def require_control(user: User, work: Work) -> None:
    """Of private work that is about to become public."""
    if controls(user, work):
        return
    if work.team_id and is_member(user.pk, work.team_id):
        raise Forbidden("not_team_owner", "Only an owner of the team may make its work public: ask one.")
    raise NotFound


@transaction.atomic
def make_public(owner: User, theorems: Sequence[Theorem], digest: str | None = None) -> Disclosure:
    """Publish exactly what `disclosure_of` lists. Roots that are public already are passed over, whoever owns them."""
    lock_environment(*(each.environment_id for each in theorems))
    disclosure = disclosure_of(theorems)
    for one_of_each_audience in {each.private_to: each for each in disclosure.theorems}.values():
        require_control(owner, one_of_each_audience)
    require_unchanged(digest, disclosure.digest, "What would become public")
    released = disclosure.theorem_ids
    submitting.require_up_to_date(disclosure.theorems)
    _require_no_metaprograms(owner, released)
    require_none_pending(released)
    with standing.tallying(released):
        Theorem.objects.filter(pk__in=released).update(is_private=False, team=None)
        freed = [str(each.id) for each in disclosure.attachments if each.kind == "submission"]
        Submission.objects.filter(pk__in=freed).update(is_private=False, team=None, updated_at=timezone.now())
    for theorem in theorems:
        theorem.is_private, theorem.team = False, None
    return disclosure


def require_none_pending(theorem_ids: Collection[UUID]) -> None:
    if pending := Submission.objects.filter(theorem__in=theorem_ids, status=Submission.Status.PENDING).first():
        which = "A submission" if pending.is_author_only else f"Submission {pending.pk}"
        raise Conflict(
            "submission_pending", f"{which} is pending, so what it imports is not known yet: wait for its verdict."
        )


def _require_no_metaprograms(sender: User, released: Collection[UUID]) -> None:
    """A pushed project may hold some, but in public only an admin may vouch for code that runs in others' files."""
    found = Theorem.objects.filter(pk__in=released, module__has_metaprograms=True).order_by("created_at")
    if not sender.is_admin and (names := dependencies.listed(list(found.only("module_name")))):
        raise Forbidden("metaprogram", f"Only an admin may make macros and other metaprograms public: {names}.")


def private_closure(theorem_ids: Sequence[UUID]) -> list[UUID]:
    """Those of these that are private, and all the private work that they and their checked proofs import."""
    return [pk for (pk,) in sql.run(PRIVATE_CLOSURE, [list(theorem_ids)])]


def disclosure_of(roots: Sequence[Theorem]) -> Disclosure:
    """These theorems, all that they and their checked proofs import, and what is attached to any of them."""
    released = private_closure([each.pk for each in roots])
    ratings = Rating.objects.filter(theorem__in=released).values_list("pk", "theorem__name", "score", "reasoning")
    claimed = claims.live().filter(theorem__in=released).values_list("pk", "theorem__name", "note")
    attachments = [
        *_freed_submissions(released),
        *(Attachment("rating", pk, f"{score} for {name}", text) for pk, name, score, text in ratings.order_by("pk")),
        *(Attachment("claim", *row) for row in claimed.order_by("pk")),
    ]
    disclosing.send(Theorem, theorem_ids=released, attachments=attachments)
    theorems = Theorem.objects.filter(pk__in=released).prefetch_related("audits").order_by("created_at", "pk")
    return Disclosure(list(theorems), attachments)


def still_private(released: Collection[UUID]) -> QuerySet[Theorem]:
    return Theorem.objects.filter(is_private=True).exclude(pk__in=released)


def _freed_submissions(released: Collection[UUID]) -> Iterator[Attachment]:
    """A submission is as visible as its theorem and its imports, so attempts on public theorems can be among these."""
    importers = SubmissionImport.objects.filter(imported__in=released).values_list("submission_id", flat=True)
    touched = Submission.objects.filter(Q(theorem__in=released) | Q(pk__in=list(importers)), is_private=True)
    hidden = still_private(released)
    freed = touched.exclude(theorem__in=hidden).exclude(imports__imported__in=hidden).order_by("created_at", "pk")
    # Whoever releases must be able to read the list, and another member's hidden attempt is not theirs to show.
    theirs = Q(team=None, author__in=Theorem.objects.filter(pk__in=released, team=None).values("creator"))
    freed = freed.filter(theirs | Q(team__isnull=False, is_author_only=False))
    fields = ("status", "author", "is_private", "source", "explanation", "theorem__name", "theorem__environment")
    for each in freed.select_related("theorem").only(*fields).iterator(100):
        if each.status in Submission.CHECKED or not dependencies.may_be_private(each, released=released):
            yield Attachment("submission", each.pk, f"Submission on {each.theorem.name}", each.explanation, each.status)
