"""Trying a proof on the workbench, submitting it, and cancelling that."""

from functools import cached_property
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from prove2me.accounts.models import User
from prove2me.api.fields import ChoiceField, TextFileField
from prove2me.errors import NotFound
from prove2me.site.pages.listing import annotated
from prove2me.site.pages.views import Action, FormPage, PersonalPage
from theorems.access import access_submission, access_theorem
from theorems.api.fields import Prose
from theorems.downloads import workspace
from theorems.models import Check, Submission, Theorem
from theorems.queue import presence
from theorems.submissions import submitting
from theorems.workbench import checking


class ProofForm(forms.Form):
    code = forms.CharField(
        label="Lean",
        strip=False,
        help_text="Check shows the goal at each sorry. For a disproof, solution must state the negation.",
        widget=forms.Textarea({"rows": 12, "class": "lean", "spellcheck": "false", "autocapitalize": "off"}),
    )
    proof_type = forms.ChoiceField(label="It is a", choices=[("prove", "proof"), ("disprove", "disproof")])
    explanation = forms.CharField(label="Explanation (optional)", required=False, widget=forms.Textarea({"rows": 2}))

    def clean_code(self) -> str:
        """A browser sends each line break as CR LF."""
        return str(self.cleaned_data["code"]).replace("\r\n", "\n")


class Proof(TypedDict):
    code: Annotated[str, TextFileField()]
    proof_type: Annotated[str, ChoiceField(Submission.ProofType.values)]
    explanation: NotRequired[Prose]


def blank_form(reader: User, theorem: Theorem) -> ProofForm:
    return ProofForm(initial={"code": workspace.starter(reader, theorem)})


class ProvingPage(PersonalPage, FormPage):
    template, form, schema = "proving", ProofForm, Proof

    @cached_property
    def theorem(self) -> Theorem:
        theorem = access_theorem(self.user, self.kwargs["theorem_id"])
        submitting.require_provable(theorem)
        return theorem

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        return self.show(form=form, status=status, theorem=self.theorem)

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        check = self._check()
        if not check:
            return self.show_form(blank_form(self.user, self.theorem))
        typed, said = check.question["form"], _with_goals(check)
        return self.show(
            theorem=self.theorem,
            form=ProofForm(initial=typed),
            check=check,
            diagnostics=said,
            lines=annotated(typed["code"], said),
            awaited=check.pk if check.is_pending else None,
            has_no_worker=check.is_pending and bool(presence.warning(self.theorem.environment_id)),
        )

    def _check(self) -> Check | None:
        theorem = self.theorem
        if "check" not in self.request.GET:
            return None
        try:
            check = checking.access_check(self.user, self.request.GET["check"])
        except NotFound:
            messages.error(self.request, "That check is gone: each is kept for an hour.")
            return None
        return check if "form" in check.question and check.question["theorem_id"] == str(theorem.pk) else None

    def submit(self, **values: Any) -> HttpResponse:
        code, proof_type = values["code"], values["proof_type"]
        if self.request.POST.get("decision") == "submit":
            sent = submitting.submit(self.user, self.theorem, code, proof_type, values.get("explanation", ""))
            return redirect("submission", sent.pk)
        check = checking.check_proof(self.user, self.theorem, code, proof_type, form=values)
        return redirect(reverse("prove", args=[self.theorem.pk], query={"check": check.pk}, fragment="result"))


class CancelSubmission(Action):
    stands_on = ("submission", "submission_id")

    def act(self, submission_id: UUID) -> HttpResponse:
        submitting.cancel(self.user, access_submission(self.user, submission_id))
        return redirect(self.origin())


def _with_goals(check: Check) -> list[dict[str, Any]]:
    """An error about an unsolved goal shows that goal already."""
    said = {(each["line"], each["column"]): each["message"] for each in check.diagnostics}
    unsaid = (each for each in check.goals if each["goal"] not in said.get((each["line"], each["column"]), ""))
    return [*check.diagnostics, *({"severity": "goal", "line": it["line"], "message": it["goal"]} for it in unsaid)]
