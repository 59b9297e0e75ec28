from django.urls import path

from discussions.api import briefs, comments, lessons, mentions

urlpatterns = [
    path("missions/<uuid:mission_id>/comments", comments.CommentsView.as_view()),
    path("missions/<uuid:mission_id>/comments/<uuid:comment_id>", comments.CommentView.as_view()),
    path("theorems/<uuid:theorem_id>/mentions", mentions.TheoremMentionsView.as_view()),
    path("submissions/<uuid:submission_id>/mentions", mentions.SubmissionMentionsView.as_view()),
    path("theorems/<uuid:theorem_id>/brief", briefs.BriefView.as_view()),
    path("lessons", lessons.LessonsView.as_view()),
    path("lessons/merge", lessons.MergeView.as_view()),
    path("lessons/<uuid:lesson_id>", lessons.LessonView.as_view()),
    path("lessons/<uuid:lesson_id>/reaction", lessons.ReactionView.as_view()),
    path("submissions/<uuid:submission_id>/lessons", lessons.FollowedView.as_view()),
]
