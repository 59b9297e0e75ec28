"""The review queue, the page on which a round is decided, and the decisions."""

import re
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls.converters import UUIDConverter

from missions.models import Proposal, Review
from missions.proposals import reviews
from missions.proposals.reviews import Dossier
from prove2me.accounts.models import User
from prove2me.digests import require_unchanged
from prove2me.errors import ApiError, Invalid, NotFound
from prove2me.moderation.actions import Prose, log
from prove2me.moderation.records import Records, moderator_of, prose_field
from theorems.access import visible_theorems
from theorems.api.fields import MAX_PROSE
from theorems.models import Audit, Theorem

ID = UUIDConverter.regex
OPINIONS = [("", "No opinion"), *Audit.Decision.choices]
DEEDS = {Review.Decision.APPROVE.value: "Approved", Review.Decision.REQUEST_CHANGES.value: "Sent back"}


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=Review.Decision)
    report = Prose(
        rows=8,
        required=False,
        max_length=reviews.MAX_REPORT,
        help_text="Markdown. Emailed to the captain, and otherwise read only by moderators. Required to send it back.",
    )
    campaign_value = forms.CharField(
        label="Attested value",
        required=False,
        help_text="The judge checks that the goal is the template at this value.",
    )
    drop_campaign = forms.BooleanField(label="Or drop the flag, and launch an ordinary mission", required=False)

    def __init__(self, dossier: Dossier, data: Any) -> None:
        super().__init__(data)
        self.dossier = dossier
        for theorem in dossier.theorems:
            self.fields[f"opinion_{theorem.pk}"] = forms.ChoiceField(
                choices=OPINIONS, required=False, initial="", widget=forms.RadioSelect
            )
            comment = self.fields[f"comment_{theorem.pk}"] = Prose(rows=2, required=False, max_length=MAX_PROSE)
            comment.widget.attrs |= {"placeholder": "A comment that everyone can read", "aria-label": "Comment"}

    def statements(self) -> list[tuple[Theorem, forms.BoundField, forms.BoundField, list[dict[str, str]]]]:
        findings = dict(self.dossier.proposal.items.values_list("theorem", "findings"))
        return [
            (each, self[f"opinion_{each.pk}"], self[f"comment_{each.pk}"], findings.get(each.pk, []))
            for each in self.dossier.theorems
        ]

    def audits(self) -> dict[UUID, tuple[str, str]]:
        found = {}
        for theorem, opinion, comment, _ in self.statements():
            decision, text = self.cleaned_data[opinion.name], self.cleaned_data[comment.name]
            if text and not decision:
                raise Invalid("no_opinion", f"You commented on {theorem.name}: confirm or flag it too.")
            if decision:
                found[theorem.pk] = (decision, text)
        return found


def _opinions_sent(sent: QueryDict) -> list[tuple[Theorem, str, str]]:
    """Each theorem with its opinion and comment, from a form whose dossier is gone."""
    ids = {found[1] for name in sent if sent[name] and (found := re.fullmatch(f"(?:opinion|comment)_({ID})", name))}
    theorems = visible_theorems(None).filter(pk__in=ids).only("name").order_by("created_at")
    return [(each, sent.get(f"opinion_{each.pk}", ""), sent.get(f"comment_{each.pk}", "")) for each in theorems]


@admin.register(Proposal)
class QueueAdmin(Records[Proposal]):
    list_display = ("submission", "kind", "owner", "round", "submitted_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Proposal]:
        return reviews.queue(moderator_of(request))

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> None:
        """Django's own pages would show a release under its proposal's old name, which was never submitted."""

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Review queue, oldest first"})

    @admin.display(description="Name")
    def submission(self, proposal: Proposal) -> str:
        return str(getattr(proposal, "mission", proposal))

    def kind(self, proposal: Proposal) -> str:
        return "Release" if hasattr(proposal, "mission") else "Proposal"

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            dossier = reviews.access_dossier(moderator_of(request), object_id)
        except NotFound:
            return self._not_in_review(request)
        form = DecisionForm(dossier, request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                review = self._decide(moderator_of(request), dossier, form, request.POST.get("digest", ""))
            except ApiError as error:
                form.add_error(None, error.message)
            else:
                messages.success(request, f"{DEEDS[review.decision]}: {review.name}")
                return redirect("admin:missions_proposal_changelist")
        context = {"title": dossier.pitch.name, "opts": self.opts, "dossier": dossier, "form": form}
        context |= self.admin_site.each_context(request)
        return TemplateResponse(request, "missions/review.html", context, status=400 if form.is_bound else 200)

    def _decide(self, moderator: User, dossier: Dossier, form: DecisionForm, digest_seen: str) -> Review:
        if digest_seen != dossier.digest:
            # What was typed is kept, but the opinions were of another text.
            form.data = {name: value for name, value in form.data.items() if not name.startswith("opinion_")}
        require_unchanged(digest_seen, dossier.digest, dossier.pitch.name)
        values, audits = form.cleaned_data, form.audits()
        if values["decision"] == Review.Decision.APPROVE and not values["drop_campaign"]:
            reviews.prepare_attestation(moderator, dossier, values["campaign_value"])
        with transaction.atomic():
            review = reviews.decide(
                moderator,
                dossier.proposal.pk,
                digest_seen,
                values["decision"],
                values["report"],
                audits=audits,
                campaign_value=values["campaign_value"],
                drop_campaign=values["drop_campaign"],
            )
            log(moderator, review, DEEDS[review.decision])
        return review

    def _not_in_review(self, request: HttpRequest) -> HttpResponse:
        why = "This is not in review: it may have been decided or withdrawn meanwhile."
        report, opinions = request.POST.get("report"), _opinions_sent(request.POST)
        if report or opinions:
            return self.too_late(request, why, 409, report=report, opinions=opinions, page="missions/too_late.html")
        messages.warning(request, why)
        return redirect("admin:missions_proposal_changelist")


@admin.register(Review)
class ReviewAdmin(Records[Review]):
    list_display = ("name", "round", "decision", "reviewer", "created_at")
    list_filter = ("decision",)
    fields = (*list_display, "text")
    search_fields = ("name",)

    text = prose_field("Report", "report")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Review]:
        return reviews.decided(moderator_of(request))
