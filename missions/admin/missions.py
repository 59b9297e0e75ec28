from django.contrib import admin
from django.db.models import F, Q

from missions import fields, milestones, moderation, resources
from missions.access import visible_missions
from missions.models import Field, Milestone, MilestoneEvent, Mission, Resource
from prove2me.accounts.models import User
from prove2me.moderation.actions import IdField, ModeratorAction, Prose, ReasonForm, Values, has_say_over_author
from prove2me.moderation.records import Records, link, list_field, prose_field, site_page
from theorems.api.fields import MAX_PROSE

WAS_PUBLIC = Q(deleted_at=None) | Q(deleted_at__gte=F("mission__approved_at"))


class CaptainForm(ReasonForm):
    captain = IdField(User.objects.all(), "account", label="New captain")


class FieldForm(ReasonForm):
    description = Prose(max_length=MAX_PROSE, required=False)


@admin.register(Mission)
class MissionAdmin(Records[Mission]):
    rows = visible_missions(None).order_by("-created_at")
    list_display = ("name", "captain", "is_listed", "created_at")
    list_filter = ("is_listed",)
    fields = (*list_display, "id", "goal", "approved_at", "about", "steps", "reading")
    id_columns = ("pk", "captain")
    search_fields = ("name",)
    search_help_text = "Part of a name, or the id of a mission or of its captain."
    view_on_site = site_page("mission")

    about = prose_field("Description", "description")
    steps = list_field("Steps", "Its milestones", Milestone)
    reading = list_field("Reading", "Its resources", Resource)

    @ModeratorAction("Unlist", when=lambda mission: mission.is_listed)
    def unlist(self, moderator: User, mission: Mission, values: Values) -> None:
        """It leaves lists, counts, backlinks, collections and campaigns. Whoever has its address can still read it."""
        moderation.set_listed(moderator, mission, listed=False)

    @ModeratorAction("List again", when=lambda mission: not mission.is_listed)
    def relist(self, moderator: User, mission: Mission, values: Values) -> None:
        """It shows wherever it did before."""
        moderation.set_listed(moderator, mission, listed=True)

    @ModeratorAction("Change the captain", CaptainForm)
    def change_captain(self, moderator: User, mission: Mission, values: Values) -> None:
        """The proposal and its reports stay with their author."""
        moderation.change_captain(moderator, mission, values["captain"])

    @ModeratorAction("Take down the description", when=lambda mission: mission.description)
    def take_down_description(self, moderator: User, mission: Mission, values: Values) -> None:
        """The text is erased, and the captain can write another."""
        moderation.take_down_description(moderator, mission)

    @ModeratorAction("Take down the name")
    def take_down_name(self, moderator: User, mission: Mission, values: Values) -> None:
        """It is named after its id until the captain gives it another name."""
        moderation.take_down_name(moderator, mission)


@admin.register(Milestone)
class MilestoneAdmin(Records[Milestone]):
    rows = Milestone.objects.filter(WAS_PUBLIC, mission__is_private=False).order_by("-created_at")
    list_display = ("title", "mission", "created_at", "deleted_at")
    fields = (*list_display, "description", "theorem", "history")
    id_columns = ("pk", "mission")
    search_help_text = "The id of a mission or of a milestone. Deleted milestones are here too."

    history = list_field("History", "The changes to it", MilestoneEvent)

    @ModeratorAction("Take down")
    def take_down(self, moderator: User, milestone: Milestone, values: Values) -> None:
        """Its title and description, and the texts and reasons in its history, are erased for good."""
        moderation.take_down_milestone(moderator, milestone)


@admin.register(MilestoneEvent)
class MilestoneEventAdmin(Records[MilestoneEvent]):
    rows = milestones.visible_events(None)
    list_display = ("created_at", "mission", "step", "event_type", "editor", "reason")
    list_select_related = ("milestone__mission", "editor", "old_theorem")
    fields = (*list_display, "old_texts", "new_texts", "unlinked")
    id_columns = ("milestone", "milestone__mission")
    search_help_text = "The id of a mission or of a milestone. Deleted milestones are here too."

    def mission(self, event: MilestoneEvent) -> str:
        return link(event.milestone.mission)

    @admin.display(description="Milestone")
    def step(self, event: MilestoneEvent) -> str:
        return link(event.milestone)

    def unlinked(self, event: MilestoneEvent) -> str:
        return link(event.old_theorem) if event.old_theorem else ""


@admin.register(Resource)
class ResourceAdmin(Records[Resource]):
    rows = Resource.objects.filter(mission__is_private=False).order_by("-created_at")
    list_display = ("title", "mission", "author", "created_at")
    fields = (*list_display, "url", "description")
    id_columns = ("pk", "mission", "author")
    search_fields = ("title", "url")
    search_help_text = "Part of a title or an address, or the id of a resource, its mission or its author."

    @ModeratorAction("Take down")
    def take_down(self, moderator: User, resource: Resource, values: Values) -> None:
        """It is deleted for good."""
        resources.take_down(moderator, resource)

    @ModeratorAction("Take down all resources by this author", allowed=has_say_over_author)
    def take_down_all(self, moderator: User, resource: Resource, values: Values) -> None:
        """Every resource of theirs on a public mission is deleted for good. Suspend the account to stop new ones."""
        resources.take_down_all(moderator, resource.author)


@admin.register(Field)
class FieldAdmin(Records[Field]):
    list_display = ("name", "slug", "creator", "created_at")
    fields = (*list_display, "description")
    search_fields = ("name",)

    @ModeratorAction(
        "Edit the description", FieldForm, initial=lambda field: {"description": field.description}, admin_only=True
    )
    def describe(self, moderator: User, field: Field, values: Values) -> None:
        """Agents read it when they choose a mission's fields."""
        fields.describe(moderator, field, values["description"])

    @ModeratorAction("Take down")
    def take_down(self, moderator: User, field: Field, values: Values) -> None:
        """It is deleted for good. Its missions and proposals stay, without it."""
        moderation.take_down_field(moderator, field)
