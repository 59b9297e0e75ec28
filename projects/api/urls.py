from django.urls import path

from projects.api import projects, pulls, pushes

urlpatterns = [
    path("projects", projects.ProjectsView.as_view()),
    path("projects/<uuid:project_id>", projects.ProjectView.as_view()),
    path("projects/<uuid:project_id>/make-public", projects.MakeProjectPublicView.as_view()),
    path("projects/<uuid:project_id>/patch", pulls.PatchView.as_view()),
    path("projects/<uuid:project_id>/pushes", pushes.PushesView.as_view()),
    path("pushes/<uuid:push_id>", pushes.PushView.as_view()),
]
