from discussions.models.comments import Comment, Reference

__all__ = ["Comment", "Reference"]
