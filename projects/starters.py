"""The file from which to prove a project's theorem. A piece's preamble imports only what its statement needs."""

from dataclasses import replace

from lean_worker.errors import Rejection
from projects.access import own_projects, standing_pieces
from projects.models import Piece
from projects.pushing import building
from projects.pushing.naming import with_theorems
from projects.pushing.parts import CutFile
from projects.pushing.shelf import Shelf
from prove2me.accounts.models import User
from theorems.models import Theorem


def starter(reader: User | None, theorem: Theorem) -> str | None:
    """A solution with `sorry` that sees all that the theorem saw in the last push.

    None unless the reader is of the project's audience, and that push still has the theorem as it is.
    """
    pieces = standing_pieces().filter(theorem=theorem, project__in=own_projects(reader))
    piece = pieces.select_related("theorem", "project__last_push").defer("project__last_push__declarations").first()
    if not (piece and piece.is_intact and piece.project.last_push):
        return None
    try:
        return _written(piece, theorem)
    except (building.Unbuilt, Rejection):
        return None


def _written(piece: Piece, theorem: Theorem) -> str | None:
    assert piece.project.last_push
    modules = list(piece.project.last_push.modules.all())
    module = next((each for each in modules if each.path == piece.file), None)
    if module is None:
        return None
    outline, upstream = building.cut_file(module).outline, building.upstream_of(module, modules)
    commands = list(outline.commands)
    command = commands[piece.number] if piece.number < len(commands) else None
    if not (command and command.theorem and command.theorem.name == theorem.name):
        return None
    unproved = f"{command.theorem.statement.rpartition(' := ')[0]} := by\n  sorry"
    commands[piece.number] = replace(command, text=unproved, needs=command.theorem.needs)
    cut = CutFile(replace(outline, commands=commands), module.options)
    earlier = piece.project.pieces.filter(file__in=[each.path for each in (*upstream, module)], is_removed=False)
    # Without its twins, its attribute translates the proof, as it will in the project.
    twins = [number for number, each in enumerate(commands) if each.is_twin and each.start == command.start]
    earlier = earlier.exclude(file=piece.file, number__gte=min([piece.number, *twins]))
    usable = [
        each
        for each in with_theorems(earlier)
        if each.theorem and each.theorem.private_to in (None, theorem.private_to)
    ]
    shelf = Shelf(module, upstream, usable)
    part = next(each for each in cut.parts if each.number == piece.number)
    return cut.solution(part, shelf.widest(cut.wants(part)).setting)
