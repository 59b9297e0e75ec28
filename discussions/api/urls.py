from django.urls import path

from discussions.api import comments, mentions

urlpatterns = [
    path("missions/<uuid:mission_id>/comments", comments.CommentsView.as_view()),
    path("missions/<uuid:mission_id>/comments/<uuid:comment_id>", comments.CommentView.as_view()),
    path("theorems/<uuid:theorem_id>/mentions", mentions.TheoremMentionsView.as_view()),
    path("submissions/<uuid:submission_id>/mentions", mentions.SubmissionMentionsView.as_view()),
]
