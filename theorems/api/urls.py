from django.urls import path

from theorems.api import curation, environments, graphs, publications, search, submissions, theorems, visibility

urlpatterns = [
    path("environments", environments.EnvironmentsView.as_view()),
    path("submit-problem", publications.SubmitProblemView.as_view()),
    path("submit-definition", publications.SubmitDefinitionView.as_view()),
    path("publish-jobs", publications.JobsView.as_view()),
    path("publish-jobs/<uuid:job_id>", publications.JobView.as_view()),
    path("verify", submissions.VerifyView.as_view()),
    path("submissions", submissions.OwnSubmissionsView.as_view()),
    path("submissions/<uuid:submission_id>", submissions.SubmissionView.as_view()),
    path("submissions/<uuid:submission_id>/solution", submissions.SolutionView.as_view()),
    path("tags", search.TagsView.as_view()),
    path("votes", curation.VotesView.as_view()),
    path("rate", curation.RateView.as_view()),
    path("saved", curation.SavedView.as_view()),
    path("definitions", search.DefinitionsView.as_view()),
    path("definitions/<uuid:definition_id>", theorems.DefinitionView.as_view()),
    path("theorems", search.TheoremsView.as_view()),
    path("theorems/<uuid:theorem_id>/description-versions", theorems.DescriptionVersionsView.as_view()),
    path("theorems/<uuid:theorem_id>", theorems.TheoremView.as_view()),
    path("theorems/<uuid:theorem_id>/decompositions", graphs.DecompositionsView.as_view()),
    path("theorems/<uuid:theorem_id>/graph", graphs.GraphView.as_view()),
    path("theorems/<uuid:theorem_id>/open-leaves", graphs.OpenLeavesView.as_view()),
    path("theorems/<uuid:theorem_id>/submissions", submissions.TheoremSubmissionsView.as_view()),
    path("theorems/<uuid:theorem_id>/make-public", visibility.MakePublicView.as_view()),
]
