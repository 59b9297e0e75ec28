from collections.abc import Sequence
from typing import Annotated, Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from rest_framework import serializers
from rest_framework.response import Response

from missions import campaigning, captaincy, catalogue, progress
from missions.access import access_mission, missions_holding
from missions.api.schemas import MAX_FIELDS, PitchReply, PitchText
from missions.proposals import releases
from prove2me.api.batches import BatchSchema
from prove2me.api.budget import text_bytes
from prove2me.api.fields import ChoiceField, Ids, TextField
from prove2me.api.inputs import Key
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.permissions import HumanOnly
from prove2me.api.privacy import VISIBILITIES
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem
from theorems.api.fields import AccountReply, CountsReply
from theorems.api.visibility import DisclosureReply
from theorems.models import Theorem

MAX_MISSIONS_OF_A_THEOREM = 1000


class MissionPatch(PitchText, total=False):
    field_ids: Annotated[list[UUID], Ids(max_length=MAX_FIELDS, allow_empty=False)]
    goal_id: Annotated[UUID, Key("main_statement")]


class GoalReply(Schema):
    theorem_id = serializers.UUIDField(source="id")
    theorem_name = TextField(source="name")
    theorem_title = TextField(source="title")
    formal_statement = TextField()
    natural_language_statement = TextField(source="description")
    status = ChoiceField(Theorem.Status.values)
    deprecated_at = serializers.DateTimeField(allow_null=True)


class EntryReply(Schema):
    slug = TextField()
    name = TextField()
    attested_value = TextField()


class MissionReply(BatchSchema, PitchReply):
    creator = AccountReply(source="captain")
    release_requested_at = serializers.DateTimeField(allow_null=True)
    main_theorem = GoalReply(source="goal")
    campaign = EntryReply(source="described_entry", required=False)

    def prepare(self, rows: Sequence[Any]) -> None:
        prefetch_related_objects(rows, "fields", "captain", "goal", "environment")
        entries = campaigning.campaigns.describe_entries([each.pk for each in rows])
        for mission in rows:
            if mission.pk in entries:
                mission.described_entry = entries[mission.pk]


class ProgressReply(CountsReply):
    milestones = serializers.IntegerField()
    milestones_completed = serializers.IntegerField()
    theorems = serializers.IntegerField()


class MissionDetail(MissionReply):
    progress = ProgressReply()

    def prepare(self, rows: Sequence[Any]) -> None:
        super().prepare(rows)
        found = progress.progress_of_each(rows)
        for mission in rows:
            mission.progress = found[mission.pk]


class ReleaseReply(DisclosureReply):
    id = serializers.UUIDField(source="mission.id")
    visibility = ChoiceField(VISIBILITIES, source="mission.visibility")
    release_requested_at = serializers.DateTimeField(source="mission.release_requested_at")


class MissionName(Schema):
    id = serializers.UUIDField()
    name = TextField()


class TheoremMissionsReply(Schema):
    theorem_id = serializers.UUIDField()
    missions = MissionName(many=True)
    complete = serializers.BooleanField()


class MissionsView(ApiView):
    filterset_class = catalogue.MissionFilter
    pagination_class = paging("missions", 20, 100, weight=text_bytes("goal__preamble", "goal__formal_statement"))

    @operation("List missions, newest first.", page=MissionReply)
    def get(self) -> Response:
        return self.page(catalogue.newest_missions(self.user))


class MissionView(ApiView):
    @operation("Read a mission and its progress.", reply=MissionDetail)
    def get(self, mission_id: UUID) -> Response:
        return self.reply(access_mission(self.user, mission_id))

    @operation("Captain: change a mission. `main_statement` is a new goal's id.", reply=MissionDetail)
    def patch(self, mission_id: UUID, body: MissionPatch) -> Response:
        mission = access_mission(self.user, mission_id)
        captaincy.edit(self.user, mission, **body)
        return self.reply(mission)

    @operation("Captain: delete a private mission. Its theorems stay.")
    def delete(self, mission_id: UUID) -> None:
        captaincy.delete(self.user, access_mission(self.user, mission_id))


class ReleaseView(ApiView):
    @operation(
        "Captain: ask for a release. The goal, linked milestones and definitions become public at once, for good.",
        reply=ReleaseReply,
    )
    def post(self, mission_id: UUID) -> Response:
        mission = access_mission(self.user, mission_id)
        return self.reply({"mission": mission, "disclosure": releases.request(self.user, mission)})


class WithdrawReleaseView(ApiView):
    permission_classes = [HumanOnly]

    @operation("Captain: take a release out of review.", reply=MissionDetail)
    def post(self, mission_id: UUID) -> Response:
        mission = access_mission(self.user, mission_id)
        releases.withdraw(self.user, mission)
        return self.reply(mission)


class TheoremMissionsView(ApiView):
    @operation("List the missions that a theorem belongs to.", reply=TheoremMissionsReply)
    def get(self, theorem_id: UUID) -> Response:
        most = MAX_MISSIONS_OF_A_THEOREM
        found = list(missions_holding(self.user, access_theorem(self.user, theorem_id)).only("name")[: most + 1])
        reply = {"theorem_id": theorem_id, "missions": found[:most], "complete": len(found) <= most}
        return self.reply(reply)
