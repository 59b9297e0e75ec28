from typing import Any

from django import forms
from django.contrib import admin

from campaigns import collections, comparing, entries, founding, moderation
from campaigns.models import Campaign, Collection, Entry, Suggestion
from missions.access import visible_missions
from missions.campaigning import HOLE
from prove2me import filters
from prove2me.accounts.models import User
from prove2me.api.fields import MAX_TITLE
from prove2me.moderation.actions import IdField, ModeratorAction, Prose, ReasonForm, Values
from prove2me.moderation.records import Records, list_field, prose_field, site_page
from theorems.api.fields import MAX_PROSE
from theorems.search import tags


class NamedForm(ReasonForm):
    name = forms.CharField(max_length=MAX_TITLE)
    description = Prose(rows=5, max_length=MAX_PROSE, required=False)


class CampaignForm(NamedForm):
    value_type = forms.ChoiceField(choices=Campaign.ValueType)
    bound_type = forms.ChoiceField(choices=Campaign.BoundType)
    value_direction = forms.ChoiceField(choices=Campaign.Direction)
    template_theorem = forms.CharField(help_text="The Lean name of the theorem below. Each entrant changes it.")
    template_preamble = Prose(required=False, help_text="If empty at first, it imports the foundation's definitions.")
    template_statement = Prose(help_text=f"Such as: theorem gap_bound : gap ≤ {HOLE} := by sorry")
    template_title = forms.CharField(
        max_length=MAX_TITLE, help_text=f"The title of each entry's goal and mission. It may contain {HOLE}."
    )
    template_nl = Prose(label="Template description", max_length=MAX_PROSE)
    template_tags = forms.CharField(required=False, max_length=MAX_TITLE, help_text="With commas between them.")

    def clean_template_tags(self) -> list[str]:
        return tags.normalise([tag.strip() for tag in self.cleaned_data["template_tags"].split(",")])


class FoundingForm(CampaignForm):
    foundation = IdField(visible_missions(None), "public mission")
    field_order = ["name", "foundation"]


class AttachForm(ReasonForm):
    mission = IdField(visible_missions(None), "public mission")
    value = forms.CharField(help_text="The judge checks that the mission's goal is the template at this value.")


class DateForm(ReasonForm):
    recorded_at = forms.DateTimeField(help_text="In UTC, as in 2013-05-14 or 2013-05-14 16:30.")


class CollectionForm(NamedForm):
    owner = IdField(User.objects.all(), "account", required=False, help_text="An account's id. If empty, you own it.")


def _as_typed(campaign: Campaign) -> Values:
    values = {name: getattr(campaign, name, "") for name in CampaignForm.base_fields}
    return values | {"template_tags": ", ".join(campaign.template_tags)}


def _without_reason(values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != "reason"}


def _check_template(moderator: User, campaign: Campaign | None, values: Values) -> None:
    founding.request_check(moderator, campaign, **_without_reason(values))


def _compare(moderator: User, campaign: Campaign, values: Values) -> None:
    comparing.request(moderator, campaign, values["mission"].goal, values["value"])


@admin.register(Campaign)
class CampaignAdmin(Records[Campaign]):
    list_display = ("name", "status", "value_type", "bound_type", "created_at")
    fields = (*list_display, "value_direction", "id", "foundation", "about", "template", "timeline")
    search_fields = ("name",)
    view_on_site = site_page("campaign", "slug")

    about = prose_field("Description", "description")
    timeline = list_field("Timeline", "Its entries", Entry)

    def template(self, campaign: Campaign) -> str:
        return filters.lean(filters.code(founding.template(campaign)))

    @ModeratorAction("Create a campaign", FoundingForm, on_list=True, before=_check_template)
    def create(self, moderator: User, values: Values) -> Campaign:
        """Its entries share the foundation's definitions, and each has the template at some value as its goal."""
        return founding.create(moderator, **_without_reason(values))

    @ModeratorAction("Edit", CampaignForm, initial=_as_typed, before=_check_template)
    def edit(self, moderator: User, campaign: Campaign, values: Values) -> None:
        """The template's Lean and the value's type can change only while there is no entry."""
        founding.edit(moderator, campaign, **_without_reason(values))

    @ModeratorAction("Attach a mission", AttachForm, before=_compare)
    def attach(self, moderator: User, campaign: Campaign, values: Values) -> None:
        """It becomes an entry, dated now, and its goal can no longer change."""
        entries.attach(moderator, campaign, values["mission"], values["value"])

    @ModeratorAction("Close", when=lambda campaign: campaign.status == Campaign.Status.ACTIVE)
    def close(self, moderator: User, campaign: Campaign, values: Values) -> None:
        """It stays readable, and takes no new proposals."""
        founding.edit(moderator, campaign, status=Campaign.Status.CLOSED)

    @ModeratorAction("Reopen", when=lambda campaign: campaign.status == Campaign.Status.CLOSED)
    def reopen(self, moderator: User, campaign: Campaign, values: Values) -> None:
        """It takes proposals again."""
        founding.edit(moderator, campaign, status=Campaign.Status.ACTIVE)

    @ModeratorAction("Delete", when=lambda campaign: not campaign.entries.exists())
    def delete(self, moderator: User, campaign: Campaign, values: Values) -> None:
        """It is gone for good, and its name is free. Proposals that were meant for it become ordinary ones."""
        founding.delete(moderator, campaign)


@admin.register(Entry)
class EntryAdmin(Records[Entry]):
    list_display = ("value", "campaign", "mission", "recorded_at", "attested_by")
    id_columns = ("campaign", "mission")
    search_help_text = "The id of a campaign or of a mission."

    @ModeratorAction("Backdate", DateForm, initial=lambda entry: {"recorded_at": entry.recorded_at})
    def backdate(self, moderator: User, entry: Entry, values: Values) -> None:
        """This moves it on the timeline, say to when the result first appeared in print."""
        entries.backdate(moderator, entry, values["recorded_at"])

    @ModeratorAction("Remove")
    def remove(self, moderator: User, entry: Entry, values: Values) -> None:
        """Its mission stays, as an ordinary one."""
        entries.remove(moderator, entry)


@admin.register(Collection)
class CollectionAdmin(Records[Collection]):
    list_display = ("name", "owner", "created_at")
    fields = (*list_display, "slug", "description", "editors")
    ordering = ("-created_at",)
    search_fields = ("name",)
    view_on_site = site_page("collection", "slug")

    @ModeratorAction("Create a collection", CollectionForm, on_list=True)
    def create(self, moderator: User, values: Values) -> Collection:
        """Its owner fills it and appoints editors through the API."""
        owner = values["owner"] or moderator
        return collections.create(moderator, values["name"], values["description"], owner.pk)

    @ModeratorAction("Take down the name and description")
    def take_down(self, moderator: User, collection: Collection, values: Values) -> None:
        """They are erased, and its slug stands as its name. Its owner can write others."""
        moderation.take_down_texts(moderator, collection)


@admin.register(Suggestion)
class SuggestionAdmin(Records[Suggestion]):
    list_display = ("created_at", "collection", "mission", "author", "status", "reason")
    id_columns = ("pk", "collection", "author")
    ordering = ("-created_at",)
    search_help_text = "The id of a suggestion, its collection or its author."

    @ModeratorAction("Take down the reason", when=lambda suggestion: suggestion.reason)
    def take_down(self, moderator: User, suggestion: Suggestion, values: Values) -> None:
        """The text is erased for good, and the suggestion stays."""
        moderation.take_down_reason(moderator, suggestion)
