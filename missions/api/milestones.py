from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from missions import milestones
from missions.access import access_milestone, access_mission
from missions.api.schemas import AccountReply, Label, RequiredText
from missions.models import MilestoneEvent
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import MAX_PROSE, MAX_REASON, OptionalText
from theorems.models import Theorem


class MilestoneBody(Schema):
    title = Label()
    milestone_description = RequiredText(source="description", max_length=MAX_PROSE)
    sort_order = serializers.IntegerField(
        min_value=-milestones.MAX_SORT_ORDER, max_value=milestones.MAX_SORT_ORDER, required=False
    )
    theorem_id = serializers.UUIDField(required=False, allow_null=True)


class ReasonBody(Schema):
    reason = OptionalText(max_length=MAX_REASON)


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
    paging = Paging("milestones", 20, 100, boxed=True)

    @operation("List a mission's milestones in order.", page=paging.of(MilestoneReply, "mission_id"))
    def get(self, request: Request, mission_id: UUID) -> Response:
        rows = milestones.milestones_of(access_mission(self.user, mission_id))
        return self.page(self.paging, MilestoneReply, rows, mission_id=mission_id)

    @operation("Captain: add a milestone.", body=MilestoneBody, reply=MilestoneReply, status=201)
    def post(self, request: Request, mission_id: UUID) -> Response:
        milestone = milestones.create(self.user, access_mission(self.user, mission_id), **self.body(MilestoneBody))
        return self.reply(MilestoneReply, milestone, status=201)


class MilestoneView(ApiView):
    @operation("Captain: change a milestone. `theorem_id: null` unlinks.", body=MilestonePatch, reply=MilestoneReply)
    def patch(self, request: Request, milestone_id: UUID) -> Response:
        milestone = access_milestone(self.user, milestone_id)
        milestones.edit(self.user, milestone, **self.body(MilestonePatch))
        return self.reply(MilestoneReply, milestone)

    @operation("Captain: delete a milestone. Briefs still give the reason.", body=ReasonBody)
    def delete(self, request: Request, milestone_id: UUID) -> Response:
        milestones.delete(self.user, access_milestone(self.user, milestone_id), **self.body(ReasonBody))
        return Response(status=204)


class HistoryView(ApiView):
    paging = Paging("events", 20, 100, boxed=True)

    @operation("List the changes to a milestone, newest first.", page=paging.of(EventReply, "milestone_id"))
    def get(self, request: Request, milestone_id: UUID) -> Response:
        events = milestones.history(self.user, access_milestone(self.user, milestone_id))
        return self.page(self.paging, EventReply, events, milestone_id=milestone_id)
