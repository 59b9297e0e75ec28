from django.contrib import admin

from prove2me import filters
from prove2me.accounts.models import User
from prove2me.moderation.actions import ModeratorAction, Values
from prove2me.moderation.records import Records, Table, prose_field, site_page
from theorems.access import visible_submissions
from theorems.curation import moderation
from theorems.curation.deprecation import set_deprecated
from theorems.graphs.dead_sketches import dead_lemmas
from theorems.models import Submission, Verdict


class Verdicts(Table):
    model = Verdict
    fk_name = "submission"
    fields = ("event", "status", "error_message", "seconds", "toolchain", "judge_version", "created_at")


@admin.register(Submission)
class SubmissionAdmin(Records[Submission]):
    rows = visible_submissions(None).defer("source").order_by("-created_at")
    list_display = ("created_at", "theorem", "author", "proof_type", "status", "deprecated_at")
    list_filter = ("status",)
    fields = (*list_display, "id", "dead_because", "reasoning", "code")
    id_columns = ("pk", "theorem", "author")
    inlines = (Verdicts,)
    search_help_text = "The id of a submission, of its theorem or of its author."
    view_on_site = site_page("submission")

    reasoning = prose_field("Explanation", "explanation")

    def dead_because(self, submission: Submission) -> str:
        return (
            ", ".join(f"{each.name} is {each.why_dead}" for each in dead_lemmas([submission.pk])[submission.pk]) or "-"
        )

    def code(self, submission: Submission) -> str:
        return filters.lean(submission.source)

    @ModeratorAction("Deprecate", when=lambda row: not (row.deprecated_by and row.deprecated_by.is_moderator))
    def deprecate(self, moderator: User, submission: Submission, values: Values) -> None:
        """It leaves graphs and the frontier, and only a moderator can restore it. No status changes."""
        set_deprecated(moderator, submission, True)

    @ModeratorAction("Restore", when=lambda submission: submission.deprecated_at)
    def restore(self, moderator: User, submission: Submission, values: Values) -> None:
        """It is no longer deprecated."""
        set_deprecated(moderator, submission, False)

    @ModeratorAction("Take down the explanation", when=lambda submission: submission.explanation)
    def take_down_explanation(self, moderator: User, submission: Submission, values: Values) -> None:
        """The explanation is erased for good. The Lean file and its verdict stay."""
        moderation.take_down_explanation(moderator, submission)

    @ModeratorAction(
        "Take down the attempt", when=lambda submission: moderation.is_failed(submission) and submission.source_digest
    )
    def take_down_attempt(self, moderator: User, submission: Submission, values: Values) -> None:
        """The Lean file, its explanation and Lean's messages about it are erased for good. Its status stays."""
        moderation.take_down_attempt(moderator, submission)
