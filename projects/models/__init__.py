from projects.models.pieces import Piece
from projects.models.projects import Project
from projects.models.pushes import Push, SourceFile

__all__ = ["Piece", "Project", "Push", "SourceFile"]
