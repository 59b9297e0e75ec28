from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from prove2me import filters
from prove2me.accounts.models import User
from prove2me.moderation.actions import ModeratorAction, Prose, ReasonForm, Values
from prove2me.moderation.records import Records, Table, list_field, prose_field, site_page
from theorems import claims
from theorems.access import visible_descriptions, visible_theorems
from theorems.api.fields import MAX_PROSE
from theorems.api.search import MAX_QUERY
from theorems.curation import audits, editing, moderation, removal
from theorems.curation.deprecation import set_deprecated
from theorems.models import Audit, Claim, DescriptionVersion, Environment, Rating, Submission, Theorem
from theorems.search import text_search
from theorems.search.filters import MAX_NAME, EntryFilter

MAX_FOUND = 200


class AuditForm(ReasonForm):
    decision = forms.ChoiceField(choices=Audit.Decision, widget=forms.RadioSelect)
    reason = Prose(label="Comment", max_length=MAX_PROSE, help_text="Everyone reads this beside the theorem.")


class DescriptionForm(ReasonForm):
    description = Prose(rows=14, max_length=MAX_PROSE, strip=False)
    reason = Prose(max_length=MAX_PROSE, help_text="Everyone reads this in the description's history.")


class RemovalForm(ReasonForm):
    environment = forms.ModelChoiceField(Environment.objects.all(), empty_label=None)
    name = forms.CharField(max_length=MAX_NAME, help_text="Of the theorem or the definition, or of its module.")


class Audits(Table):
    model = Audit
    fields = ("decision", "comment", "reviewer", "created_at", "text_changed")


@admin.register(Theorem)
class TheoremAdmin(Records[Theorem]):
    rows = visible_theorems(None).order_by("-created_at")
    list_display = ("name", "title", "status", "creator", "created_at", "deprecated_at")
    list_filter = ("status",)
    fields = (
        *list_display,
        "id",
        "code",
        "checked_statement",
        "meaning",
        "read_back",
        "source",
        "tags",
        "attempts",
        "history",
        "opinions",
    )
    id_columns = ("pk", "creator")
    inlines = (Audits,)
    search_help_text = f"Words, as in the library (the best {MAX_FOUND}), or the id of a theorem or of its author."
    view_on_site = site_page("theorem")

    meaning = prose_field("Description", "description")
    read_back = prose_field("Read-back", "readback")
    attempts = list_field("Attempts", "Its submissions", Submission)
    history = list_field("History", "Its earlier descriptions", DescriptionVersion)
    opinions = list_field("Opinions", "Its ratings", Rating)

    def find(self, request: HttpRequest, rows: QuerySet[Theorem], words: str) -> QuerySet[Theorem]:
        scope = text_search.Scope(None, list(Environment.objects.only("pk")), EntryFilter, {"include_deprecated": True})
        return rows.filter(pk__in=text_search.search(scope, words[:MAX_QUERY], limit=MAX_FOUND).ids)

    def code(self, theorem: Theorem) -> str:
        return filters.lean(theorem.module.text)

    def checked_statement(self, theorem: Theorem) -> str:
        return theorem.module.checked_statement and filters.lean(theorem.module.checked_statement)

    @ModeratorAction("Audit", AuditForm, shows="theorems/statement.html")
    def audit(self, moderator: User, theorem: Theorem, values: Values) -> None:
        """Confirm that the Lean code says what the description says, or flag that it does not."""
        audits.audit(moderator, theorem, values["decision"], values["reason"])

    @ModeratorAction(
        "Edit the description", DescriptionForm, initial=lambda theorem: {"description": theorem.description}
    )
    def describe(self, moderator: User, theorem: Theorem, values: Values) -> None:
        """The earlier text stays in the history. If it holds a secret, take it down there afterwards."""
        editing.edit_description(moderator, theorem, values["description"], values["reason"])

    @ModeratorAction(
        "Deprecate", when=lambda theorem: not (theorem.deprecated_by and theorem.deprecated_by.is_moderator)
    )
    def deprecate(self, moderator: User, theorem: Theorem, values: Values) -> None:
        """It leaves search, graphs and the frontier, and only a moderator can restore it. No status changes."""
        set_deprecated(moderator, theorem, True)

    @ModeratorAction("Restore", when=lambda theorem: theorem.deprecated_at)
    def restore(self, moderator: User, theorem: Theorem, values: Values) -> None:
        """It is no longer deprecated."""
        set_deprecated(moderator, theorem, False)

    @ModeratorAction("Take down the title, source and tags")
    def take_down_labels(self, moderator: User, theorem: Theorem, values: Values) -> None:
        """They are erased, and its name stands as its title. Its submitter can write others."""
        moderation.take_down_labels(moderator, theorem)

    @ModeratorAction("Take down the read-back", when=lambda theorem: theorem.readback)
    def take_down_readback(self, moderator: User, theorem: Theorem, values: Values) -> None:
        """The text is erased for good."""
        moderation.take_down_readback(moderator, theorem)

    @ModeratorAction("Remove private work", RemovalForm, admin_only=True, on_list=True)
    def remove_private(self, moderator: User, values: Values) -> Environment:
        """This frees a name, and cannot be undone. It deletes the work with its submissions, every statement that
        imports it, and any mission whose goal is one of these. Other proofs that import it lose their verdicts."""
        environment: Environment = values["environment"]
        removal.remove_private(moderator, environment, values["name"])
        # Every moderator reads the log, so the name stays out of it.
        return environment


@admin.register(DescriptionVersion)
class VersionAdmin(Records[DescriptionVersion]):
    rows = visible_descriptions(None)
    list_display = ("created_at", "theorem", "editor", "reason")
    fields = (*list_display, "content")
    id_columns = ("theorem", "editor")
    search_help_text = "The id of a theorem or of an editor."

    @ModeratorAction("Take down")
    def take_down(self, moderator: User, version: DescriptionVersion, values: Values) -> None:
        """This version's text and reason are erased for good."""
        moderation.take_down_version(moderator, version)


@admin.register(Rating)
class RatingAdmin(Records[Rating]):
    rows = Rating.objects.filter(theorem__is_private=False).order_by("-pk")
    list_display = ("rated_at", "theorem", "rater", "score", "reasoning")
    id_columns = ("theorem", "rater")
    search_help_text = "The id of a theorem or of a rater."

    @ModeratorAction("Take down the reasoning", when=lambda rating: rating.reasoning)
    def take_down(self, moderator: User, rating: Rating, values: Values) -> None:
        """The text is erased for good, and the score stays."""
        moderation.take_down_reasoning(moderator, rating)


@admin.register(Claim)
class ClaimAdmin(Records[Claim]):
    list_display = ("expires_at", "theorem", "account", "agent", "note")
    id_columns = ("theorem", "account")
    search_help_text = "The id of a theorem or of an account."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Claim]:
        return claims.live().filter(theorem__is_private=False).select_related("theorem").order_by("-expires_at")

    @ModeratorAction("Take down")
    def take_down(self, moderator: User, claim: Claim, values: Values) -> None:
        """The claim ends, and its note is erased."""
        claims.take_down(moderator, claim)
