from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from prove2me.api.failures import bad_request
from prove2me.site import metrics, openapi
from prove2me.site.health import HealthView
from prove2me.site.pages import failures
from prove2me.site.users import UsersView, UserView

api: list[URLPattern | URLResolver] = [
    path("health", HealthView.as_view()),
    path("schema", openapi.serve),
    path("docs", openapi.browse),
    path("users", UsersView.as_view()),
    path("users/<uuid:user_id>", UserView.as_view()),
    path("", include("prove2me.accounts.api.urls")),
    path("", include("prove2me.teams.api")),
    path("", include("theorems.api.urls")),
    path("", include("missions.api.urls")),
    path("", include("projects.api.urls")),
    path("", include("discussions.api.urls")),
    path("", include("campaigns.api.urls")),
]

urlpatterns = [
    path("api/v1/", include(api)),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("skill/", include("prove2me.site.skills.urls")),
    path("metrics", metrics.serve),
    path("", include("prove2me.site.pages.urls")),
]

handler400 = bad_request
handler404 = failures.not_found
handler500 = failures.server_error
