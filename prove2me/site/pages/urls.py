from django.urls import path

from prove2me.site.pages import (
    campaigns,
    discussion,
    downloads,
    entrance,
    keys,
    library,
    missions,
    own_profile,
    people,
    projects,
    proposals,
    proving,
    resources,
    teams,
    voting,
)
from theorems.curation.votes import TARGET_TYPES

COMMENT = "missions/<uuid:mission_id>/comments/<uuid:comment_id>"
RESOURCE = "missions/<uuid:mission_id>/resources/<uuid:resource_id>"
MEMBER = "teams/<uuid:team_id>/members/<uuid:user_id>"

urlpatterns = [
    path("", missions.HomePage.as_view(), name="home"),
    path("register", entrance.RegisterPage.as_view(), name="register"),
    path("confirm", entrance.ConfirmPage.as_view(), name="confirm"),
    path("confirm/resend", entrance.ResendPage.as_view(), name="resend"),
    path("login", entrance.LoginPage.as_view(), name="login"),
    path("logout", entrance.Logout.as_view(), name="logout"),
    path("reset-password", entrance.ResetRequestPage.as_view(), name="reset_request"),
    path("reset-password/<uuid:user_id>/<slug:token>", entrance.ResetPage.as_view(), name="reset"),
    path("keys", keys.KeysPage.as_view(), name="keys"),
    path("keys/<uuid:key_id>/revoke", keys.RevokeKey.as_view(), name="revoke_key"),
    path("teams", teams.TeamsPage.as_view(), name="teams"),
    path("teams/<uuid:team_id>", teams.TeamPage.as_view(), name="team"),
    path("teams/<uuid:team_id>/join", teams.Join.as_view(), name="join_team"),
    path(MEMBER, teams.PutMember.as_view(), name="put_member"),
    path(f"{MEMBER}/remove", teams.RemoveMember.as_view(), name="remove_member"),
    path("projects", projects.ProjectsPage.as_view(), name="projects"),
    path("projects/<uuid:project_id>", projects.ProjectPage.as_view(), name="project"),
    path("projects/<uuid:project_id>/patch", projects.PatchPage.as_view(), name="project_patch"),
    path("projects/<uuid:project_id>/make-public", projects.MakePublicPage.as_view(), name="make_project_public"),
    path("search", library.SearchPage.as_view(), name="search"),
    path("theorems/<uuid:theorem_id>", library.TheoremPage.as_view(), name="theorem"),
    path("theorems/<uuid:theorem_id>/prove", proving.ProvingPage.as_view(), name="prove"),
    path("theorems/<uuid:theorem_id>/workspace", downloads.WorkspaceDownload.as_view(), name="workspace"),
    path("theorems/<uuid:theorem_id>/certificate", downloads.CertificateDownload.as_view(), name="certificate"),
    path("submissions/<uuid:submission_id>", library.SubmissionPage.as_view(), name="submission"),
    path("missions/<uuid:mission_id>", missions.OverviewPage.as_view(), name="mission"),
    path("missions/<uuid:mission_id>/discussion", discussion.DiscussionPage.as_view(), name="discussion"),
    path("missions/<uuid:mission_id>/resources", resources.ResourcesPage.as_view(), name="resources"),
    path("missions/<uuid:mission_id>/leaderboard", missions.LeaderboardPage.as_view(), name="leaderboard"),
    path(COMMENT, discussion.CommentPage.as_view(), name="comment"),
    path(f"{COMMENT}/edit", discussion.EditCommentPage.as_view(), name="edit_comment"),
    path(f"{COMMENT}/delete", discussion.DeleteComment.as_view(), name="delete_comment"),
    path(f"{RESOURCE}/edit", resources.EditResourcePage.as_view(), name="edit_resource"),
    path(f"{RESOURCE}/delete", resources.DeleteResource.as_view(), name="delete_resource"),
    path(f"{RESOURCE}/vote", voting.VoteOnResource.as_view(), name="vote_on_resource"),
    *(
        path(f"{kind}s/<uuid:target_id>/vote", voting.Vote.as_view(), {"target_type": kind}, name=f"vote_on_{kind}")
        for kind in TARGET_TYPES
    ),
    path("my-missions", proposals.MyMissionsPage.as_view(), name="my_missions"),
    path("proposals/<uuid:proposal_id>", proposals.AuditPage.as_view(), name="proposal"),
    path("proposals/<uuid:proposal_id>/confirm", proposals.Confirm.as_view(), name="confirm_items"),
    path(
        "proposals/<uuid:proposal_id>/items/<uuid:item_id>/unconfirm", proposals.Unconfirm.as_view(), name="unconfirm"
    ),
    path("proposals/<uuid:proposal_id>/submit", proposals.Submit.as_view(), name="submit"),
    path("proposals/<uuid:proposal_id>/check", proposals.Check.as_view(), name="check_drafts"),
    path("proposals/<uuid:proposal_id>/stop", proposals.Stop.as_view(), name="stop"),
    path("proposals/<uuid:proposal_id>/release", proposals.Release.as_view(), name="release"),
    path("proposals/<uuid:proposal_id>/withdraw", proposals.Withdraw.as_view(), name="withdraw"),
    path("campaigns", campaigns.CampaignsPage.as_view(), name="campaigns"),
    path("campaigns/<slug:slug>", campaigns.CampaignPage.as_view(), name="campaign"),
    path("collections", campaigns.CollectionsPage.as_view(), name="collections"),
    path("collections/<slug:slug>", campaigns.CollectionPage.as_view(), name="collection"),
    path(
        "collections/<slug:slug>/leaderboard",
        campaigns.CollectionLeaderboardPage.as_view(),
        name="collection_leaderboard",
    ),
    path("profile", own_profile.EditProfilePage.as_view(), name="edit_profile"),
    path("profile/picture", own_profile.SetPicture.as_view(), name="set_picture"),
    path("profile/picture/remove", own_profile.RemovePicture.as_view(), name="remove_picture"),
    path("users", people.PeoplePage.as_view(), name="people"),
    path("users/<uuid:user_id>", people.ProfilePage.as_view(), name="profile"),
]
