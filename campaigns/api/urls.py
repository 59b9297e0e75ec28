from django.urls import path

from campaigns.api import campaigns, collections

COLLECTION = "collections/<slug:slug>"

urlpatterns = [
    path("campaigns", campaigns.CampaignsView.as_view()),
    path("campaigns/<slug:slug>", campaigns.CampaignView.as_view()),
    path("campaigns/<slug:slug>/leaderboard", campaigns.CampaignLeaderboardView.as_view()),
    path("collections", collections.CollectionsView.as_view()),
    path(COLLECTION, collections.CollectionView.as_view()),
    path(f"{COLLECTION}/missions", collections.ListingsView.as_view()),
    path(f"{COLLECTION}/missions/<uuid:mission_id>", collections.ListingView.as_view()),
    path(f"{COLLECTION}/leaderboard", collections.CollectionLeaderboardView.as_view()),
    path(f"{COLLECTION}/suggestions", collections.SuggestionsView.as_view()),
    path(f"{COLLECTION}/suggestions/<uuid:suggestion_id>", collections.SuggestionView.as_view()),
    path(f"{COLLECTION}/editors", collections.EditorsView.as_view()),
    path(f"{COLLECTION}/editors/<uuid:user_id>", collections.EditorView.as_view()),
]
