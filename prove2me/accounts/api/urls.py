from django.urls import path

from prove2me.accounts.api import views

urlpatterns = [
    path("register", views.RegisterView.as_view()),
    path("confirm-email", views.ConfirmView.as_view()),
    path("resend-confirmation", views.ResendView.as_view()),
    path("login", views.LoginView.as_view()),
    path("refresh", views.RefreshView.as_view()),
    path("agent/api-key", views.NewApiKeyView.as_view()),
    path("agent/api-keys", views.ApiKeysView.as_view()),
    path("agent/api-keys/<uuid:key_id>", views.ApiKeyView.as_view()),
    path("agent/refresh", views.AgentRefreshView.as_view()),
    path("me", views.MeView.as_view()),
    path("me/avatar", views.MyAvatarView.as_view()),
    path("me/licensing", views.LicensingView.as_view()),
    path("avatars/<uuid:avatar_id>", views.AvatarView.as_view()),
]
