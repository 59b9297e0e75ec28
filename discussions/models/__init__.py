from discussions.models.comments import Comment, Reference
from discussions.models.lessons import Lesson, LessonUse, LessonVersion, Reaction

__all__ = ["Comment", "Lesson", "LessonUse", "LessonVersion", "Reaction", "Reference"]
