"""Gives each part of a file the name of its platform module. Names are shared by the whole environment."""

from collections.abc import Sequence
from functools import cache

from django.db.models import QuerySet

from lean_worker import names
from lean_worker.errors import Rejection
from projects.models import Piece, PushedModule
from projects.pushing import building
from projects.pushing.parts import Part
from theorems.models import Theorem

CONFLICT = "conflict"

THEOREM_FIELDS = ("name", "module_name", "module", "status", "is_private", "team", "creator", "is_outdated")
"""All that a push reads of a published theorem."""


def with_theorems(pieces: QuerySet[Piece]) -> list[Piece]:
    fields = [each.name for each in Piece._meta.concrete_fields]
    return list(pieces.select_related("theorem").only(*fields, *(f"theorem__{each}" for each in THEOREM_FIELDS)))


class Names:
    def __init__(self, module: PushedModule, parts: Sequence[Part], modules: Sequence[PushedModule]) -> None:
        self._module, self._project = module, module.push.project
        self._modules = {each.path: each for each in modules}
        keys = {key for part in parts for key in self._all_keys(part, module)}
        self.pieces = {each.key: each for each in with_theorems(self._project.pieces.filter(key__in=keys))}
        """As they were before this turn, by key."""
        holders = Theorem.objects.filter(environment=self._project.environment_id, module_name__in=keys)
        self.holders = {each.module_name: each for each in holders.only(*THEOREM_FIELDS)}
        self._claimed = {key for key, each in self.pieces.items() if each.push_id == module.push_id}
        self._keys_in = cache(self._keys_in_file)

    def claim(self, key: str) -> None:
        self._claimed.add(key)

    def obstacle(self, key: str) -> Rejection | None:
        """Why a theorem of this file cannot be that module."""
        piece, holder = self.pieces.get(key), self.holders.get(key)
        if self._belongs_to_another(key):
            return Rejection("namesake", f"Another theorem of the project has this name, or one that also gives {key}.")
        is_own = piece and holder and piece.theorem_id == holder.pk
        if holder and not is_own and not self._may_adopt(holder):
            return Rejection(CONFLICT, f"The module {key} exists in this environment, so the name is taken: rename it.")
        return None

    def _may_adopt(self, holder: Theorem) -> bool:
        """A lemma that a colleague has published comes back in a push once its proof is pulled."""
        is_free = not Piece.objects.filter(theorem=holder).exists()
        return holder.private_to == self._project.audience_id and is_free

    def of_definition(self, part: Part) -> str:
        """Two files may each have a private `aux`. The second one's name says in which file it is."""
        keys = [key for key in self._definition_keys(part, self._module) if not self.obstacle(key)]
        here = [key for key in keys if key in self.pieces and self.pieces[key].file == self._module.path]
        return (here or keys or self._definition_keys(part, self._module)[-1:])[0]

    def _belongs_to_another(self, key: str) -> bool:
        piece = self.pieces.get(key)
        is_elsewhere = piece and piece.file != self._module.path and piece.file in self._modules
        return key in self._claimed or bool(piece and is_elsewhere and key in self._keys_in(piece.file))

    def _keys_in_file(self, path: str) -> set[str]:
        other = self._modules[path]
        return {key for part in building.cut_file(other).parts for key in self._all_keys(part, other)}

    def _all_keys(self, part: Part, module: PushedModule) -> list[str]:
        theorem = part.command.theorem
        return self._definition_keys(part, module) + ([names.theorem_module(theorem.name)] if theorem else [])

    def _definition_keys(self, part: Part, module: PushedModule) -> list[str]:
        salts = [(), (module.name,), (module.name, part.number)]
        return [names.definition_module(part.definition_name(self._project.pk.hex, *salt)) for salt in salts]
