"""Giving one's own private work to a team, which is for good.

Private work rests only on public work and on work with its own audience. So what a shared theorem rests on goes with
it, and nothing that rests on any of that may stay behind.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.digests import digest_of, require_unchanged
from prove2me.errors import Conflict
from prove2me.teams.models import Team
from theorems.access import access_theorem
from theorems.curation import removal, revising, visibility
from theorems.locks import lock_environment, lock_proposals
from theorems.models import Environment, Job, Publication, Submission, Theorem
from theorems.publications import dependencies, versions
from theorems.submissions import submitting

finding_holders = Signal()
"""Higher apps add to the dict `holders`, by id, what holds any of the `theorem_ids` and is not there yet."""


@dataclass(frozen=True)
class Holder:
    """Something that must have the same audience as the private theorems that it holds, such as a mission."""

    name: str
    theorem_ids: Sequence[UUID]
    hand_over: Callable[[Team], None]


@dataclass(frozen=True)
class Handover:
    """All that goes to a team in one step."""

    theorem_ids: list[UUID]
    holders: list[Holder]

    @property
    def digest(self) -> str:
        return digest_of(self.theorem_ids, sorted(each.name for each in self.holders))


@transaction.atomic
def share(owner: User, theorem: Theorem, team: Team, *, cascade: bool = False, digest: str | None = None) -> list[UUID]:
    """Gives the theorems and definitions that went to the team. `team` must be one that the owner has joined."""
    lock_proposals(owner.pk)
    # A proposal may refer to work in any of them.
    lock_environment(*Environment.objects.values_list("pk", flat=True))
    theorem = access_theorem(owner, theorem.pk)
    if theorem.team_id == team.pk:
        return []
    handover = handover_of(owner, theorem, cascade=cascade)
    require_unchanged(digest, handover.digest, "What would be shared")
    shared = handover.theorem_ids
    submitting.require_up_to_date(list(Theorem.objects.filter(pk__in=shared, is_outdated=True)))
    visibility.require_none_pending(shared)
    for holder in handover.holders:
        holder.hand_over(team)
    Theorem.objects.filter(pk__in=shared).update(team=team)
    Publication.objects.filter(theorem__in=shared).update(team=team)
    _share_submissions(shared, team)
    return shared


def handover_of(owner: User, root: Theorem, *, cascade: bool) -> Handover:
    if root.private_to != owner.pk:
        now = "belongs to a team already" if root.is_private else "is public"
        raise Conflict("not_shareable", f"{root.name} {now}: only private work that is yours alone can be shared.")
    shared, holders, roots = set[UUID](), dict[UUID, Holder](), [root.pk]
    while fresh := [pk for pk in visibility.private_closure(roots) if pk not in shared]:
        shared.update(fresh)
        known, above = set(holders), [each for each in _importers(fresh) if each.pk not in shared]
        finding_holders.send(Theorem, theorem_ids=fresh, holders=holders)
        found = [holder for pk, holder in holders.items() if pk not in known]
        if (above or found) and not cascade:
            names = [*(each.name for each in found), *(each.name for each in above)]
            raise Conflict(
                "still_needed",
                f"Your other private work needs what would be shared: {', '.join(names[: dependencies.NAMES_SHOWN])}"
                f'{" and more" * (len(names) > dependencies.NAMES_SHOWN)}. Send "cascade": true to share that too.',
                theorem_ids=[each.pk for each in above],
            )
        roots = [*(each.pk for each in above), *(pk for holder in found for pk in holder.theorem_ids)]
    return Handover(sorted(shared), list(holders.values()))


def _importers(theorem_ids: Collection[UUID]) -> list[Theorem]:
    """Those whose statement or checked proof imports one of them."""
    by_statement = [importer for importer, _ in versions.importers(theorem_ids)]
    by_proof = revising.resting_on(theorem_ids).filter(removal.IS_PROOF).values_list("theorem", flat=True)
    found = Theorem.objects.filter(pk__in={*by_statement, *by_proof}, is_private=True, team=None)
    return list(found.only("name").order_by("name"))


def _share_submissions(shared: Collection[UUID], team: Team) -> None:
    """The team gets each one, but a failed attempt that names other private work shows to its author alone."""
    theirs = Submission.objects.filter(theorem__in=shared)
    theirs.update(team=team, is_author_only=True, updated_at=timezone.now())
    Job.objects.filter(submission__in=theirs).update(team=team)
    withheld = revising.resting_on(shared).filter(team=team, is_author_only=True)
    outside = Theorem.objects.filter(is_private=True).exclude(team=team)
    candidates = withheld.exclude(imports__imported__in=outside).select_related("theorem")
    shown = [
        each.pk
        for each in candidates.iterator(100)
        if each.status in Submission.CHECKED or not dependencies.may_be_private(each, team.pk)
    ]
    Submission.objects.filter(pk__in=shown).update(is_author_only=False)
