"""Collects each kind of item, as far as one reader may see it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Prefetch, Q, QuerySet

from discussions import references
from discussions.memory.briefs.items import BriefItem, Section, quotes
from discussions.memory.lessons import credit, finding
from discussions.models import Reference
from discussions.models.comments import FINDINGS
from missions.access import listed_missions
from missions.milestones import visible_events
from missions.models import Milestone
from prove2me.accounts.models import User
from theorems import claims
from theorems.access import visible_submissions, visible_theorems
from theorems.graphs.dead_sketches import DEAD_PREMISE, mark_dead
from theorems.models import Audit, Module, Premise, Submission, Theorem
from theorems.publications import dependencies
from theorems.search import similarity

# Of each kind, no more are read.
MAX_READ = 50
SIMILAR = 10
SIMILAR_SHOWN = 5
SIMILAR_COUNTED = 10
# Below this score, two statements share little more than `=` and `+`.
LEAST_SIMILAR = 0.1
# A lesson from the most similar theorem weighs this much beside one from the theorem itself.
SIMILAR_SHARE = 0.5
ERROR_LENGTH = 300
# Of dead sketches, and of the lemmas of each. They come before the statement, and must leave room for it.
DEAD_SHOWN = 3

FIRST = ("statement", "description", "warning", "finding", "definition")
ORDERS = {
    "solver": (*FIRST, "milestone", "rejected_link", "sketch", "lesson", "failure", "comment", "similar"),
    "checker": (*FIRST, "rejected_link", "milestone", "lesson", "comment", "sketch", "failure", "similar"),
    "captain": (*FIRST, "milestone", "rejected_link", "comment", "sketch", "failure", "lesson", "similar"),
}


def sections(reader: User, theorem: Theorem, role: str) -> list[Section]:
    sources = Sources(reader, theorem, role)
    return [sources.dead_sketches(), *(getattr(sources, kind)() for kind in ORDERS[role])]


class Sources:
    """One method for each kind."""

    def __init__(self, reader: User, theorem: Theorem, role: str) -> None:
        self.reader, self.theorem, self.role = reader, theorem, role
        self.path = f"/theorems/{theorem.pk}"

    def statement(self) -> Section:
        theorem = self.theorem
        checked = Module.objects.values_list("checked_statement", flat=True).get(pk=theorem.module_id)
        if theorem.is_definition:
            summary = f"{theorem.name} is a definition. Use it with `import {theorem.module_name}`."
        else:
            summary = (
                f"{theorem.name} is {theorem.status}. A solution repeats the preamble, with its imports, and declares "
                f"`solution` with the same type. Only proofs of other theorems may `import {theorem.module_name}`."
            )
        if theorem.team_id:
            summary += f" It is private to the team {theorem.team_id}, and imports only public work and that team's."
        texts = quotes(preamble=theorem.preamble, formal_statement=theorem.formal_statement, checked_statement=checked)
        return _whole("statement", [BriefItem("statement", [theorem.pk], summary, texts)], self.path)

    def description(self) -> Section:
        theorem = self.theorem
        texts = quotes(title=theorem.title, description=theorem.description, readback=theorem.readback)
        return _whole(
            "description", [BriefItem("description", [theorem.pk], "What it is meant to say.", texts)], self.path
        )

    def definition(self) -> Section:
        """Those that the statement rests on, nearest first."""
        below = [UUID(module.key) for module in dependencies.closure([self.theorem.module_id]).closure[:-1]]
        found = visible_theorems(self.reader).filter(module__in=below, status=Theorem.Status.DEFINITION)
        items = [
            BriefItem(
                "definition", [each.pk], f"The statement depends on {each.module_name}.", quotes(code=each.preamble)
            )
            for each in found.order_by("-module__depth", "pk")[:MAX_READ]
        ]
        return Section("definition", items, _total(found, items), f"{self.path}/graph")

    def warning(self) -> Section:
        theorem, found = self.theorem, []
        if theorem.first_solution_id:
            found.append((f"It is {theorem.status} already, by submission {theorem.first_solution_id}.", quotes()))
        if theorem.deprecated_at:
            found.append(("It is deprecated: look for what replaced it.", quotes()))
        if theorem.is_outdated:
            advice = "It is outdated: work that it imports was replaced, and it takes no proof until it compiles again."
            found.append((advice, quotes(error=theorem.recompile_error)))
        if claim := claims.claim_on(theorem):
            holder = "Your account" if claim.account == self.reader else "Another account"
            texts = quotes(by=claim.account.username, agent=claim.agent, note=claim.note)
            found.append((f"{holder} claims it until {claim.expires_at:%Y-%m-%d %H:%M} UTC.", texts))
        for flag in theorem.audits.filter(decision=Audit.Decision.FLAG).order_by("-created_at"):
            since = " Its text has changed since." if flag.text_changed else ""
            found.append((f"A moderator flagged it as not saying what it should.{since}", quotes(comment=flag.comment)))
        return _whole("warning", [BriefItem("warning", [theorem.pk], *each) for each in found], self.path)

    def finding(self) -> Section:
        return self._mentions("finding", self._mentioning.filter(comment__tags__overlap=list(FINDINGS)))

    def comment(self) -> Section:
        return self._mentions("comment", self._mentioning.exclude(comment__tags__overlap=list(FINDINGS)))

    def milestone(self) -> Section:
        items = [
            BriefItem(
                "milestone",
                [each.pk],
                f"It is a milestone of mission {each.mission_id}.",
                quotes(title=each.title, description=each.description),
            )
            for each in self._milestones[:MAX_READ]
        ]
        return Section("milestone", items, len(self._milestones), f"{self.path}/missions")

    def rejected_link(self) -> Section:
        """Where a captain unlinked this theorem, and which others they unlinked from its milestones."""
        unlinked = Q(old_theorem=self.theorem) | Q(milestone__in=self._milestones, old_theorem__isnull=False)
        events = visible_events(self.reader).filter(unlinked, milestone__mission__in=listed_missions(self.reader))
        items = [
            BriefItem(
                "rejected_link",
                [event.milestone_id],
                f"A captain took {event.old_theorem} off a milestone of mission {event.milestone.mission_id}"
                + (", which has been deleted." if event.milestone.deleted_at else "."),
                quotes(milestone=event.milestone.title, reason=event.reason),
            )
            for event in events.select_related("milestone", "old_theorem")[:MAX_READ]
        ]
        # A deleted milestone's history has no route of its own.
        return Section(
            "rejected_link", items, _total(events, items), f"{self.path}/brief?role=checker&max_tokens=50000"
        )

    def dead_sketches(self) -> Section:
        """A solver who missed these would prove lemmas that lead nowhere."""
        dead = self._sketches.filter(pk__in=self._dead_ids, theorem__status=Theorem.Status.OPEN)
        shown = list(dead[:DEAD_SHOWN])
        mark_dead(shown)
        items = [
            BriefItem(
                "warning",
                [sketch.pk],
                "This sketch is dead, so find another way. It rests on: "
                + ", ".join(f"{each.name} ({each.pk}, {each.why_dead})" for each in sketch.dead_lemmas[:DEAD_SHOWN]),
            )
            for sketch in shown
        ]
        return Section("warning", items, dead.count(), f"{self.path}/decompositions")

    def sketch(self) -> Section:
        live = self._sketches.exclude(pk__in=self._dead_ids)
        unproved = Premise.objects.filter(theorem__status=Theorem.Status.OPEN).select_related("theorem").order_by("pk")
        items = [
            BriefItem(
                "sketch",
                [sketch.pk],
                "A checked reduction. It waits for: "
                + ", ".join(f"{each.theorem.name} ({each.theorem_id})" for each in sketch.premises.all()),
                quotes(by=sketch.author.username, explanation=sketch.explanation),
            )
            for sketch in live.prefetch_related(Prefetch("premises", unproved))[:MAX_READ]
        ]
        return Section("sketch", items, _total(live, items), f"{self.path}/decompositions")

    def lesson(self) -> Section:
        alike = similarity.best(self.reader, self._ranking, SIMILAR)
        closeness = {match.id: SIMILAR_SHARE * match.score / alike[0].score for match in alike}
        items = [
            BriefItem("lesson", [lesson.pk], f"Score {score}.", quotes(by=lesson.author.username, text=lesson.text))
            for lesson, score in finding.pick(self.reader, closeness | {self.theorem.pk: 1.0}, self.role)
        ]
        return _whole("lesson", items, f"/lessons?theorem_id={self.theorem.pk}")

    def failure(self) -> Section:
        """The commonest error first. Attempts with the same error and the same explanation are one item."""
        failed = self._attempts.filter(status__in=credit.REJECTED).select_related("verdict").order_by("-created_at")
        if replaced_at := self.theorem.replaced_at:
            failed = failed.filter(verdict__created_at__gt=replaced_at)
        attempts = list(failed[:MAX_READ])
        groups: dict[tuple[str, str], dict[str, list[UUID]]] = defaultdict(lambda: defaultdict(list))
        for attempt in attempts:
            groups[attempt.status, _gist(attempt)][attempt.explanation].append(attempt.pk)
        items = [
            BriefItem("failure", ids, f"{len(ids)} failed as {status}.", quotes(error=error, explanation=explanation))
            for (status, error), group in sorted(groups.items(), key=lambda pair: -sum(map(len, pair[1].values())))
            for explanation, ids in group.items()
        ]
        route = f"{self.path}/submissions?status={','.join(credit.REJECTED)}"
        return Section("failure", items, _total(failed, attempts), route)

    def similar(self) -> Section:
        alike = similarity.best(self.reader, self._ranking, SIMILAR_COUNTED, [Theorem.Status.PROVED])
        order = [match.id for match in alike[:SIMILAR_SHOWN]]
        proved = visible_theorems(self.reader).filter(pk__in=order)
        found = proved.select_related("first_solution").defer("first_solution__source", "description", "preamble")
        items = [
            BriefItem(
                "similar",
                [each.pk],
                f"{each.name} is Proved: `import {each.module_name}`, or read submission {each.first_solution_id}.",
                quotes(
                    formal_statement=each.formal_statement,
                    explanation=each.first_solution.explanation if each.first_solution else "",
                ),
            )
            for each in sorted(found, key=lambda each: order.index(each.pk))
        ]
        return Section("similar", items, len(alike), f"{self.path}/similar?status=Proved&limit={SIMILAR_COUNTED}")

    @cached_property
    def _ranking(self) -> list[similarity.Match]:
        return [match for match in similarity.ranking(self.reader, self.theorem) if match.score >= LEAST_SIMILAR]

    @cached_property
    def _milestones(self) -> list[Milestone]:
        linking = self.theorem.milestones.filter(deleted_at=None, mission__in=listed_missions(self.reader))
        return list(linking.order_by("-created_at"))

    @property
    def _attempts(self) -> QuerySet[Submission]:
        attempts = visible_submissions(self.reader).filter(theorem=self.theorem, deprecated_at=None)
        return attempts.select_related("author").defer("source")

    @property
    def _sketches(self) -> QuerySet[Submission]:
        return self._attempts.filter(status=Submission.Status.SKETCH_ACCEPTED).order_by("-vote_count", "-created_at")

    @property
    def _dead_ids(self) -> QuerySet[Premise, Any]:
        return Premise.objects.filter(DEAD_PREMISE, submission__theorem=self.theorem).values("submission")

    @property
    def _mentioning(self) -> QuerySet[Reference]:
        return references.mentions(self.reader, self.theorem)

    def _mentions(self, kind: str, found: QuerySet[Reference]) -> Section:
        items = [
            BriefItem(
                kind,
                [each.comment_id],
                f"In mission {each.comment.mission_id}, tagged: {', '.join(each.comment.tags) or 'nothing'}.",
                quotes(by=each.comment.author.username, text=each.snippet),
            )
            for each in found[:MAX_READ]
        ]
        return Section(kind, items, _total(found, items), f"{self.path}/mentions")


def _whole(kind: str, items: Sequence[BriefItem], fetch: str) -> Section:
    return Section(kind, items, len(items), fetch)


def _total(rows: QuerySet[Any], read: Sequence[object]) -> int:
    return len(read) if len(read) < MAX_READ else rows.count()


def _gist(attempt: Submission) -> str:
    """The first line of the first error, without the place, in which attempts differ."""
    assert attempt.verdict
    errors = [each["message"] for each in attempt.verdict.diagnostics if each["severity"] == "error"]
    return str([*errors, attempt.verdict.error_message][0].partition("\n")[0][:ERROR_LENGTH])
