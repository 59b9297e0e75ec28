from django.urls import path

from prove2me.site.pages import entrance, keys, library, missions, people, proposals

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
    path("search", library.SearchPage.as_view(), name="search"),
    path("theorems/<uuid:theorem_id>", library.TheoremPage.as_view(), name="theorem"),
    path("submissions/<uuid:submission_id>", library.SubmissionPage.as_view(), name="submission"),
    path("missions/<uuid:mission_id>", missions.OverviewPage.as_view(), name="mission"),
    path("missions/<uuid:mission_id>/discussion", missions.DiscussionPage.as_view(), name="discussion"),
    path("missions/<uuid:mission_id>/resources", missions.ResourcesPage.as_view(), name="resources"),
    path("missions/<uuid:mission_id>/leaderboard", missions.LeaderboardPage.as_view(), name="leaderboard"),
    path("my-missions", proposals.MyMissionsPage.as_view(), name="my_missions"),
    path("proposals/<uuid:proposal_id>", proposals.AuditPage.as_view(), name="proposal"),
    path("proposals/<uuid:proposal_id>/confirm", proposals.Confirm.as_view(), name="confirm_items"),
    path("proposals/<uuid:proposal_id>/submit", proposals.Submit.as_view(), name="submit"),
    path("proposals/<uuid:proposal_id>/release", proposals.Release.as_view(), name="release"),
    path("proposals/<uuid:proposal_id>/withdraw", proposals.Withdraw.as_view(), name="withdraw"),
    path("users", people.PeoplePage.as_view(), name="people"),
    path("users/<uuid:user_id>", people.ProfilePage.as_view(), name="profile"),
]
