from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from missions import milestones
from missions.access import access_milestone, access_mission
from missions.api.schemas import in_private_mission
from missions.models import MilestoneEvent
from prove2me.api.fields import ChoiceField, Label, RequiredText, TextField
from prove2me.api.inputs import Key
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import MAX_PROSE, AccountReply, Reason
from theorems.models import Theorem


class MilestoneBody(TypedDict):
    title: Annotated[str, Label()]
    description: Annotated[str, Key("milestone_description", RequiredText(max_length=MAX_PROSE))]
    sort_order: NotRequired[
        Annotated[
            int, serializers.IntegerField(min_value=-milestones.MAX_SORT_ORDER, max_value=milestones.MAX_SORT_ORDER)
        ]
    ]
    theorem_id: NotRequired[UUID | None]


class ReasonBody(TypedDict, total=False):
    reason: Reason


class MilestonePatch(MilestoneBody, ReasonBody):
    pass


class LinkedTheorem(Schema):
    id = serializers.UUIDField()
    theorem_name = TextField(source="name")
    status = ChoiceField(Theorem.Status.values)


class MilestoneReply(Schema):
    id = serializers.UUIDField()
    mission_id = serializers.UUIDField()
    title = TextField()
    milestone_description = TextField(source="description")
    sort_order = serializers.IntegerField()
    theorem = LinkedTheorem(allow_null=True)
    completed = serializers.BooleanField(source="is_completed")
    created_by = serializers.UUIDField(source="creator_id")
    created_at = serializers.DateTimeField()


class EventReply(Schema):
    id = serializers.IntegerField()
    event_type = ChoiceField([MilestoneEvent.Type.UPDATED.value])
    changed_fields = serializers.ListField(child=TextField())
    old_values = serializers.DictField(source="old_texts", child=TextField(allow_null=True))
    new_values = serializers.DictField(source="new_texts", child=TextField(allow_null=True))
    changed_by = AccountReply(source="editor")
    reason = TextField()
    created_at = serializers.DateTimeField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if milestones.LINK in instance.changed_fields:
            shown["old_values"][milestones.LINK] = instance.old_theorem_id
            shown["new_values"][milestones.LINK] = instance.new_theorem_id
        return shown


class MilestonesView(ApiView):
    pagination_class = paging("milestones", 20, 100, parent="mission_id")

    @operation("List a mission's milestones in order.", page=MilestoneReply)
    def get(self, mission_id: UUID) -> Response:
        rows = milestones.milestones_of(access_mission(self.user, mission_id))
        return self.page(rows)

    @operation("Captain: add a milestone.", reply=MilestoneReply, status=201, private_if=in_private_mission)
    def post(self, mission_id: UUID, body: MilestoneBody) -> Response:
        milestone = milestones.create(self.user, access_mission(self.user, mission_id), **body)
        return self.reply(milestone)


class MilestoneView(ApiView):
    @operation("Captain: change a milestone. `theorem_id: null` unlinks.", reply=MilestoneReply)
    def patch(self, milestone_id: UUID, body: MilestonePatch) -> Response:
        milestone = access_milestone(self.user, milestone_id)
        milestones.edit(self.user, milestone, **body)
        return self.reply(milestone)

    @operation("Captain: delete a milestone. Briefs still give the reason.")
    def delete(self, milestone_id: UUID, body: ReasonBody) -> None:
        milestones.delete(self.user, access_milestone(self.user, milestone_id), **body)


class HistoryView(ApiView):
    pagination_class = paging("events", 20, 100, parent="milestone_id")

    @operation("List the changes to a milestone, newest first.", page=EventReply)
    def get(self, milestone_id: UUID) -> Response:
        events = milestones.history(self.user, access_milestone(self.user, milestone_id))
        return self.page(events)
