"""Says what a push whose files have all compiled would change. No piece is judged, so Lean may still refuse some."""

from lean_worker.sources import ModuleRef
from projects.models import Piece, Push
from projects.models.pushes import Reported
from projects.pushing import building, closing
from projects.pushing.naming import Names, with_theorems
from projects.pushing.shelf import Shelf
from projects.pushing.stating import Stating


def foresee(push: Push) -> list[Reported]:
    modules, stored = list(push.modules.all()), with_theorems(push.project.pieces.all())
    pieces: dict[str, list[Piece]] = {}
    unstored: list[ModuleRef] = []
    for module in modules:
        upstream, cut = building.upstream_of(module, modules), building.cut_file(module)
        named = Names(module, cut.parts, modules)
        visible = [piece for each in upstream for piece in pieces[each.name]]
        shelf = Shelf(module, upstream, visible, named.pieces.values(), unstored)
        for piece in (piece for found in pieces.values() for piece in found):
            named.claim(piece.key)
        decisions = list(map(Stating(module, cut, named, shelf, judge=None).decide, cut.parts))
        pieces[module.name] = [each.piece for each in decisions]
        unstored += [each.checked.module for each in decisions if each.checked]
    present = [piece for found in pieces.values() for piece in found]
    keys = {each.key for each in present}
    gone = [each for each in stored if each.key not in keys and not each.is_removed]
    for piece in gone:
        piece.reason = ""
    return closing.report(present, gone)
