"""Theorems, definitions and submissions, and the search for them."""

from uuid import UUID

from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from discussions import references
from discussions.memory.lessons import finding
from missions.access import missions_holding
from projects import origins
from prove2me.site.pages import pasted, private_work
from prove2me.site.pages.graph.sections import decomposition
from prove2me.site.pages.listing import annotated
from prove2me.site.pages.proving import blank_form
from prove2me.site.pages.views import PageView, page_of_rows
from prove2me.teams.access import teams_of
from theorems import claims
from theorems.access import access_submission, access_theorem, visible_submissions, visible_theorems
from theorems.api.search import SearchQuery
from theorems.curation import ratings
from theorems.environments import registry
from theorems.graphs import outline
from theorems.graphs.dead_sketches import mark_dead
from theorems.models import Environment, Submission, Theorem
from theorems.models.modules import light_module
from theorems.models.theorems import NAMING
from theorems.queue.positions import positions
from theorems.search import tags, text_search
from theorems.search.filters import EntryFilter

LESSONS_SHOWN = 10
MENTIONS_SHOWN = 10
MISSIONS_SHOWN = 10
REASONS_SHOWN = 10
RESULTS_SHOWN = 25
TAGS_SHOWN = 20


class TheoremPage(PageView):
    template = "theorem"

    def get(self, request: HttpRequest, theorem_id: UUID) -> HttpResponse:
        theorem = access_theorem(self.reader, theorem_id)
        prefetch_related_objects([theorem], light_module(), "audits__reviewer")
        submissions = visible_submissions(self.reader).filter(theorem=theorem).select_related("author")
        reasons = theorem.ratings.exclude(reasoning="").select_related("rater").order_by("-rated_at")
        attempts = self.paged(submissions.defer("source", "explanation").order_by("-created_at"), key="submissions")
        mark_dead(list(attempts))
        origin = origins.origin(self.reader, theorem)
        # The starter of a project's theorem grows with the project, so only the editor's own page writes it.
        has_editor = not (theorem.is_definition or origin)
        return self.show(
            theorem=theorem,
            may=private_work.offers(self.reader, theorem),
            origin=origin,
            solution=submissions.filter(settled=theorem).defer("source").first(),
            **decomposition(self, theorem),
            form=blank_form(self.reader, theorem) if self.reader and has_editor else None,
            imports=self.paged(outline.imported_by(self.reader, theorem), key="imports"),
            users=self.paged(outline.users_of(self.reader, theorem), key="users"),
            submissions=attempts,
            missions=missions_holding(self.reader, theorem).only("name")[:MISSIONS_SHOWN],
            mentions=references.mentions(self.reader, theorem)[:MENTIONS_SHOWN],
            claim=claims.claim_on(theorem),
            lessons=finding.pick(self.reader, {theorem.pk: 1.0})[:LESSONS_SHOWN],
            rating=ratings.summary(theorem),
            reasons=reasons[:REASONS_SHOWN],
        )


class SubmissionPage(PageView):
    template = "submission"

    def get(self, request: HttpRequest, submission_id: UUID) -> HttpResponse:
        submission = access_submission(self.reader, submission_id)
        mark_dead([submission])
        is_pending = submission.status == Submission.Status.PENDING
        verdict = None if is_pending else submission.verdict
        return self.show(
            submission=submission,
            theorem=access_theorem(self.reader, submission.theorem_id),
            verdict=verdict,
            lines=annotated(submission.source, verdict.diagnostics if verdict else []),
            premises=visible_theorems(self.reader).filter(uses__submission=submission).only(*NAMING).order_by("name"),
            position=positions([submission.job_id])[submission.job_id] if is_pending else None,
            mentions=references.mentions(self.reader, submission)[:MENTIONS_SHOWN],
            awaited=submission.pk if is_pending else None,
        )


class SearchPage(PageView):
    template = "search"

    def get(self, request: HttpRequest) -> HttpResponse:
        if place := pasted.place_of(self):
            return redirect(place)
        query = self.query(SearchQuery, q="")
        text, number = pasted.text_of(self), self.page_number()
        everywhere = list(Environment.objects.defer("roots"))
        scope = text_search.Scope(
            self.reader,
            everywhere if query.get("env", "all") == "all" else [registry.find(query["env"])],
            EntryFilter,
            request.GET,
        )
        offset = (number - 1) * RESULTS_SHOWN
        found, is_loose = pasted.search(scope, text, sort=query["sort"], limit=RESULTS_SHOWN, offset=offset)
        light = visible_theorems(self.reader).select_related("creator").only(*NAMING, "is_private", "creator__username")
        rows = light.in_bulk(found.ids)
        return self.show(
            query={**query, **scope.filterset.data, "q": text},
            is_loose=is_loose,
            results=page_of_rows([rows[pk] for pk in found.ids if pk in rows], found.total, number, RESULTS_SHOWN),
            tags=tags.most_used(self.reader, "", TAGS_SHOWN),
            environments=everywhere,
            teams=teams_of(self.reader).order_by("name") if self.reader else [],
            statuses=Theorem.Status.values,
        )
