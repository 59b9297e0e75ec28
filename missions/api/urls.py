from django.urls import path

from missions.api import fields, items, leaderboards, milestones, missions, planned_milestones, proposals, resources

MISSION = "missions/<uuid:mission_id>"
PROPOSAL = "mission-proposals/<uuid:proposal_id>"

urlpatterns = [
    path("fields", fields.FieldsView.as_view()),
    path("fields/<uuid:field_id>", fields.FieldView.as_view()),
    path("missions", missions.MissionsView.as_view()),
    path(MISSION, missions.MissionView.as_view()),
    path(f"{MISSION}/make-public", missions.ReleaseView.as_view()),
    path(f"{MISSION}/withdraw-release", missions.WithdrawReleaseView.as_view()),
    path(f"{MISSION}/leaderboard", leaderboards.MissionLeaderboardView.as_view()),
    path(f"{MISSION}/milestones", milestones.MilestonesView.as_view()),
    path(f"{MISSION}/resources", resources.ResourcesView.as_view()),
    path(f"{MISSION}/resources/<uuid:resource_id>", resources.ResourceView.as_view()),
    path(f"{MISSION}/resources/<uuid:resource_id>/vote", resources.ResourceVoteView.as_view()),
    path("milestones/<uuid:milestone_id>", milestones.MilestoneView.as_view()),
    path("milestones/<uuid:milestone_id>/history", milestones.HistoryView.as_view()),
    path("theorems/<uuid:theorem_id>/missions", missions.TheoremMissionsView.as_view()),
    path("mission-proposals", proposals.ProposalsView.as_view()),
    path(PROPOSAL, proposals.ProposalView.as_view()),
    path(f"{PROPOSAL}/check", proposals.CheckView.as_view()),
    path(f"{PROPOSAL}/submit", proposals.SubmitView.as_view()),
    path(f"{PROPOSAL}/items", items.ItemsView.as_view()),
    path(f"{PROPOSAL}/items/<uuid:item_id>", items.ItemView.as_view()),
    path(f"{PROPOSAL}/items/<uuid:item_id>/confirm", items.ItemConfirmView.as_view()),
    path(f"{PROPOSAL}/milestones", planned_milestones.PlannedMilestonesView.as_view()),
    path(f"{PROPOSAL}/milestones/<uuid:item_id>", planned_milestones.PlannedMilestoneView.as_view()),
]
