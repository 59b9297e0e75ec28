from projects.models.pieces import Piece
from projects.models.projects import Project, PublicPiece
from projects.models.pushes import Push, SourceFile

__all__ = ["Piece", "Project", "PublicPiece", "Push", "SourceFile"]
