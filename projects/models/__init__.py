from projects.models.builds import Build, PushedModule
from projects.models.pieces import Piece
from projects.models.projects import Project, PublicPiece
from projects.models.pulls import Pull, Reading
from projects.models.pushes import Push, SourceFile

__all__ = ["Build", "Piece", "Project", "PublicPiece", "Pull", "Push", "PushedModule", "Reading", "SourceFile"]
