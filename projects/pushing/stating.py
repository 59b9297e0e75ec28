"""Decides what each part of a file becomes, and has new statements and definitions judged. It stores nothing."""

import copy
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial

from lean_worker import diagnostics, messages, names
from lean_worker.errors import Rejection, Undecided
from lean_worker.judge import Judge, Published
from lean_worker.sources import Imports, ModuleRef
from projects.models import Piece, PushedModule
from projects.models.pushes import Change
from projects.pushing.naming import CONFLICT, Names
from projects.pushing.parts import CutFile, Part, Wants
from projects.pushing.shelf import CHANGED_MEANING, RESTS_ON_REFUSED, Choice, Shelf
from prove2me.errors import ApiError
from theorems.models import Publication, Theorem
from theorems.publications import modules, publishing
from theorems.publications.publishing import Publishable

MAX_REASON = 2000
PUBLIC = "public_work"
COPIED_PROOF = (
    " If an attribute such as `to_additive` made that from a theorem's proof, put the attribute on the theorem itself, "
    "or write that declaration out."
)

# Lean had no say in these, and the next push may find otherwise although no file has changed.
PASSING_CODES = (CONFLICT, RESTS_ON_REFUSED)


@dataclass(frozen=True)
class Checked:
    item: Publishable
    published: Published | None
    """None in a dry run."""
    module: ModuleRef
    is_confirmed: bool


@dataclass(frozen=True)
class Decision:
    piece: Piece
    """As it is to be stored, but for a theorem that is still to be published."""
    checked: Checked | None = None
    description: str | None = None
    """If only that has changed."""


class Stating:
    def __init__(self, module: PushedModule, cut: CutFile, named: Names, shelf: Shelf, judge: Judge | None) -> None:
        """Without a judge it is a dry run, in which all that Lean would be asked passes."""
        self._module, self._cut, self._names, self._shelf, self._judge = module, cut, named, shelf, judge
        done = (
            each for each in named.pieces.values() if (each.file, each.build_key) == (module.path, module.build_key)
        )
        self._done = {each.number: each for each in done}

    def decide(self, part: Part) -> Decision:
        decision = self._as_before(part) or self._anew(part)
        decision.piece.push_id = self._module.push_id
        self._names.claim(decision.piece.key)
        self._shelf.put(decision.piece)
        return decision

    def _as_before(self, part: Part) -> Decision | None:
        """What Lean has refused of this very build, it would refuse again."""
        piece = self._done.get(part.number)
        if piece and (piece.is_refused or (piece.kept_inside and self._is_current(part, piece))):
            piece.change = Change.REFUSED if piece.is_refused else Change.SAME
            return Decision(piece)
        return None

    def _anew(self, part: Part) -> Decision:
        command, obstacle = part.command, None
        if command.theorem:
            key = names.theorem_module(command.theorem.name)
            try:
                return self._as_problem(part, key)
            except Rejection as rejection:
                obstacle = rejection
            if command.has_sorry or isinstance(obstacle, Undecided) or obstacle.code in (PUBLIC, RESTS_ON_REFUSED):
                key = self._names.of_definition(part) if self._names.obstacle(key) else key
                return self._refused(part, key, obstacle)
        key = self._names.of_definition(part)
        try:
            decision = self._as_definition(part, key)
        except Rejection as rejection:
            return self._refused(part, key, rejection)
        if command.theorems:
            decision.piece.kept_inside = True
            reason = "It is declared together with others, so it stays with them."
            decision.piece.reason = self._worded(obstacle) if obstacle else reason
        if not (obstacle and _is_passing(obstacle)):
            decision.piece.build_key = self._module.build_key
        return decision

    def _as_problem(self, part: Part, key: str) -> Decision:
        theorem = part.command.theorem
        assert theorem
        if not names.is_theorem_name(theorem.name):
            raise Rejection("invalid_name", "A problem's name may not need «», or be so long: rename it.")
        if obstacle := self._names.obstacle(key):
            raise obstacle

        if unconfirmed := self._unconfirmed_in(part):
            reason = f"It speaks of the program `{unconfirmed[0].name}`, whose meaning the kernel could not confirm."
            raise Rejection(RESTS_ON_REFUSED, reason)

        def item(choice: Choice) -> Publishable:
            preamble, statement = self._cut.statement(part, choice.setting)
            return publishing.problem(theorem.name, statement, self._description(part), preamble=preamble)

        decision = self._published(part, key, self._cut.wants(part, statement_only=True), item)
        if decision.piece.change == Change.SAME and decision.piece.proof_digest != theorem.proof_digest:
            decision.piece.change = Change.PROOF
        return decision

    def _as_definition(self, part: Part, key: str) -> Decision:
        if obstacle := self._names.obstacle(key):
            raise obstacle
        if part.command.has_sorry:
            raise Rejection(
                "hole", f"It has a `sorry` that cannot become a lemma. {self._cut.why_sorry_stays(part)}".strip()
            )

        def item(choice: Choice) -> Publishable:
            name, code = key.removeprefix(names.definition_module("")), self._cut.definition(part, choice.setting)
            return publishing.definition(name, code, title=part.name, description=self._description(part))

        return self._published(part, key, self._cut.wants(part), item)

    def _published(self, part: Part, key: str, wants: Wants, item: Callable[[Choice], Publishable]) -> Decision:
        piece, holder = self._piece(part, key), self._names.holders.get(key)
        if piece.meaning == part.meaning and self._is_current(part, piece):
            piece.change = Change.SAME
            is_reworded = piece.docstring != part.command.description and holder and holder.is_private
            piece.docstring = part.command.description
            return Decision(piece, description=self._description(part) if is_reworded else None)
        if holder and not holder.is_private:
            cause = "It has changed" if piece.meaning != part.meaning else "What it rests on has changed"
            raise Rejection(PUBLIC, f"{cause}, but {holder.name} is public, and public work never changes.")
        if holder and not piece.theorem:
            self._require_alike(part, holder, wants)
        checked, choice = self._shelf.first_that_passes(wants, partial(self._check, part, item), is_proof=False)
        if holder and piece.docstring == part.command.description:  # somebody may have written a better one here
            checked = replace(checked, item=replace(checked.item, description=""))
        self._shelf.note(checked.module, checked.published.frozen if checked.published else None)
        piece.theorem, piece.change = holder, Change.REPLACED if holder else Change.NEW
        piece.module_id, piece.meaning = uuid.UUID(checked.module.key), part.meaning
        piece.library, piece.docstring = choice.library, part.command.description
        piece.is_unconfirmed = not checked.is_confirmed or bool(self._unconfirmed_in(part))
        return Decision(piece, checked)

    def _unconfirmed_in(self, part: Part) -> list[Piece]:
        return [each for each in self._shelf.wanted(part.mentions) if each.is_unconfirmed]

    def _is_current(self, part: Part, piece: Piece) -> bool:
        """A name in it may stand for another piece by now, since two files can each have a private `aux`."""
        shelf, named = self._shelf, self._shelf.wanted(part.mentions)
        return piece.is_intact and shelf.holds_imports_of(piece) and shelf.imports_all(piece, named)

    def _require_alike(self, part: Part, holder: Theorem, wants: Wants) -> None:
        """A push replaces nobody's statement by one that says something else."""
        if not self._judge or holder.is_definition:
            return
        try:
            self._judge.verify(part.command.witness.encode(), self._shelf.beside(holder, wants))
        except Rejection:
            reason = f"{holder.name} exists in this environment and says something else: rename it, or delete that one."
            raise Rejection(CONFLICT, reason) from None

    def _check(self, part: Part, make: Callable[[Choice], Publishable], choice: Choice) -> tuple[Checked, Choice]:
        try:
            item = make(choice)
        except ApiError as error:
            raise Rejection(error.code, error.message) from None
        key, published, is_confirmed = str(uuid.uuid4()), None, True
        if self._judge:
            # Only the project's own audience can import it. Making a metaprogram public takes an admin.
            draft = modules.draft_of(Publication(**asdict(item)))
            published = self._judge.publish(draft, choice.imports, allow_metaprograms=True)
            key, is_confirmed = published.key, _confirm(self._judge, part, published, choice.imports)
        module = ModuleRef(key, item.module_name, tuple(choice.imports.direct))
        return Checked(item, published, module, is_confirmed), choice

    def _refused(self, part: Part, key: str, rejection: Rejection) -> Decision:
        piece = self._piece(part, key)
        piece.is_refused, piece.change, piece.reason = True, Change.REFUSED, self._worded(rejection)
        piece.build_key = "" if _is_passing(rejection) else self._module.build_key
        return Decision(piece)

    def _piece(self, part: Part, key: str) -> Piece:
        """The stored piece or a new one, in the part's place."""
        piece = copy.copy(self._names.pieces.get(key)) or Piece(project_id=self._module.push.project_id, key=key)
        command = part.command
        piece.name, piece.file, piece.line, piece.number = part.name, self._module.path, command.line, part.number
        piece.keyword, piece.names, piece.theorems = command.keyword, command.names, command.theorems
        piece.sealed, piece.has_initializer = command.sealed, command.has_initializer
        piece.is_ambient, piece.is_hidden = command.is_ambient, command.is_private or part.is_hole
        piece.kept_inside = piece.is_refused = False
        piece.reason = piece.build_key = ""
        return piece

    def _description(self, part: Part) -> str:
        kind = "A step of an unfinished proof in" if part.is_hole else "From"
        return part.command.description or f"{kind} `{self._module.name}`."

    def _worded(self, rejection: Rejection) -> str:
        opening = "It does not compile in a file of its own: " if rejection.code == "compile_error" else ""
        advice = COPIED_PROOF if rejection.code == "sorry" else ""
        return diagnostics.storable(opening + messages.cause(rejection) + advice, MAX_REASON)


def _confirm(judge: Judge, part: Part, published: Published, imports: Imports) -> bool:
    """Have the kernel confirm that it means what it meant in its file, or else raise a `Rejection`.

    A tactic's code holds the names of its module and of private constants, so it may differ and still serve. Then this
    gives False, and no statement may speak of it.
    """
    if part.command.mentions is None:
        return False
    itself = imports.adding(published.key, published.frozen, imports.direct).only([published.key])
    try:
        judge.verify(part.command.witness.encode(), itself)
    except Rejection as rejection:
        if published.frozen.has_metaprograms and not part.command.theorems:
            return False
        judge.cache.discard(published.key)
        if isinstance(rejection, Undecided):
            raise
        reason = f"In a file of its own it would mean something else: {rejection.detail}"
        raise Rejection(CHANGED_MEANING, reason) from None
    return True


def _is_passing(rejection: Rejection) -> bool:
    return isinstance(rejection, Undecided) or rejection.code in PASSING_CODES
