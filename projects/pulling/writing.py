"""The ways to write another file's proof or definitions at a place in the project. It knows no database."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto

from lean_worker.outlines import Command, Theorem
from projects.pulling.documents import Document, Place, Texts, namespace_of, within

# A theorem that keeps its own statement takes none of these from the solution.
BINDING = ("variable", "include", "omit", "universe")


class Form(Enum):
    INLINE = auto()
    """The proof stands in place of the `sorry`, and its helpers before the theorem."""
    NAMESPACED = auto()
    """The same, with the helpers in a namespace of their own."""
    LEMMA = auto()
    """The solution is one more helper, which the theorem applies."""
    SECTION = auto()
    """The same outside the file's scopes, and within the solution's own."""
    WHOLE = auto()
    """The same in a namespace of its own, so that no name changes."""


class Reach(IntEnum):
    """What a file imports for it, apart from the project's files that it lacks."""

    NOTHING = 0
    LIBRARY = 1
    HIDDEN = 2
    """Also what the project's `module` files hide."""


WAYS = [
    *((Form.INLINE, reach) for reach in Reach),
    (Form.NAMESPACED, Reach.NOTHING),
    (Form.NAMESPACED, Reach.HIDDEN),
    (Form.LEMMA, Reach.NOTHING),
    (Form.LEMMA, Reach.HIDDEN),
    (Form.SECTION, Reach.HIDDEN),
    (Form.WHOLE, Reach.HIDDEN),
]
"""First those that a person would choose."""


@dataclass(frozen=True)
class Written:
    outside: Sequence[str] = ()
    """Commands that stand outside the file's scopes."""
    before: Sequence[str] = ()
    """Commands that stand right before the theorem."""
    prefixes: Sequence[str] = ()
    proof: str = ""
    declares: dict[str, Command] = field(default_factory=dict)
    """By the names that they get here."""


def main_of(solution: Document, name: str, form: Form) -> int | None:
    if form is Form.WHOLE:
        return solution.number_of("solution")
    return next((n for n in map(solution.theorem, (name, "solution")) if n is not None), None)


def landing(command: Command, namespace: str) -> list[str]:
    """The names that it would declare in that namespace."""
    return [within(namespace, name.removeprefix(f"{namespace_of(command)}.")) for name in command.names]


def proof(solution: Document, main: int, helpers: Sequence[int], target: Theorem, place: Place, form: Form) -> Written:
    lemma = f"{target.name}_proof"
    if form is Form.WHOLE:
        texts, _ = solution.scoped(solution.texts([*helpers, main]), place.root)
        declares = {within(lemma, name): solution.commands[n] for n in helpers for name in solution.commands[n].names}
        wrapped = [f"namespace {lemma}", *texts, f"end {lemma}"]
        return Written(wrapped, proof=_applying(f"{lemma}.solution"), declares=declares)
    command = solution.commands[main]
    own = command.theorem
    assert own

    def renamed(name: str) -> Texts:
        text = _lines(own.prefixes, f"theorem {name}{solution.slice(own.name_stop, command.stop)}")
        return solution.texts(helpers) | {main: text}

    if form is Form.SECTION:
        written = outside(solution, renamed(lemma.removeprefix(f"{namespace_of(command)}.")), place)
        return _applied(written, command, _applying(place.relative(lemma)))
    space = "" if form is Form.INLINE or not helpers else place.relative(f"{target.name}_aux")
    if form is Form.LEMMA:
        name = "proof" if space else place.relative(lemma)
        written = here(solution, renamed(name), place, space)
        return _applied(written, command, f":= by\n  apply {within(space, name)} <;> assumption")
    written = here(solution, solution.texts(helpers), place, space)
    notation = _notation(solution, main, place, beside=() if space else helpers)
    opened = [f"open {space}"] if space else []
    further = (each for each in (*_prefixes(solution, main, place), *own.prefixes) if not each.startswith(BINDING))
    # A bare `rfl` would make it a rule of `dsimp`, and so change what the theorem is to its users.
    text = ":= (rfl)" if own.statement.endswith(":= rfl") else solution.slice(own.proof_start, command.stop)
    prefixes = [*opened, *(each for each in further if each not in target.prefixes)]
    return replace(written, before=[*written.before, *notation], prefixes=prefixes, proof=text)


def here(document: Document, chosen: Texts, place: Place, space: str = "") -> Written:
    """Without their own scopes, and in the namespace `space` if one is given."""
    texts: list[str] = []
    for number, text in chosen.items():
        texts += _notation(document, number, place, beside=[n for n in chosen if n < number])
        texts.append(_lines(_prefixes(document, number, place), text))
    namespace = within(place.namespace, space) if space else place.namespace
    declares = {name: document.commands[n] for n in chosen for name in landing(document.commands[n], namespace)}
    return Written(before=[f"namespace {space}", *texts, f"end {space}"] if space else texts, declares=declares)


def outside(document: Document, chosen: Texts, place: Place) -> Written:
    texts, leaks = document.scoped(chosen, place.root)
    declares = {name: document.commands[n] for n in chosen for name in document.commands[n].names}
    return Written(["section", *texts, "end"] if leaks else texts, declares=declares)


def lemma(problem: Document, number: int, proved: Written, place: Place, docstring: str, *, is_here: bool) -> Written:
    """A problem's statement with that proof."""
    command = problem.commands[number]
    assert command.theorem
    is_safe = docstring and not command.theorem.prefixes and not any(mark in docstring for mark in ("/-", "-/"))
    head = (f"/-- {docstring} -/\n" if is_safe and is_here else "") + command.theorem.statement.rpartition(" := ")[0]
    text = _lines(proved.prefixes, f"{head} {proved.proof}")
    declares = proved.declares | {command.theorem.name: command}
    if is_here:
        prefixes = [each for each in _prefixes(problem, number, place) if each not in proved.prefixes]
        before = [*_notation(problem, number, place), *proved.before, _lines(prefixes, text)]
        return Written(proved.outside, before, declares=declares)
    written = outside(problem, {number: "\n\n".join([*proved.before, text])}, place)
    return Written([*proved.outside, *written.outside], declares=declares)


def with_comments(written: Written, comments: Sequence[str]) -> Written:
    """What the author has noted beside the `sorry` opens the proof that takes its place."""
    if not (kept := [each for each in comments if each not in written.proof]):
        return written
    opening = next((each for each in (":= by\n", ":= by ", ":=") if written.proof.startswith(each)), "").rstrip()
    rest = written.proof.removeprefix(opening).lstrip(" ")
    noted = "\n  ".join([opening, *kept])
    return replace(written, proof=noted + rest if rest.startswith("\n") else f"{noted}\n  {rest}")


def public(written: Written) -> Written:
    """In a `module` file, so that other files can use it too."""

    def wrapped(texts: Sequence[str]) -> list[str]:
        return ["@[expose] public section", *texts, "end"] if texts else []

    return replace(written, outside=wrapped(written.outside), before=wrapped(written.before))


def _applied(written: Written, renamed: Command, proof: str) -> Written:
    declares = {name: each for name, each in written.declares.items() if each is not renamed}
    return replace(written, proof=proof, declares=declares)


def _applying(name: str) -> str:
    """Whatever the binders are called."""
    return f":= by\n  repeat revert ‹_›\n  exact @{name}"


def _lines(prefixes: Sequence[str], text: str) -> str:
    return "".join(f"{each} in\n" for each in prefixes) + text


def _prefixes(document: Document, number: int, place: Place) -> list[str]:
    context = (document.commands[each] for each in document.scopes.in_force(number))
    return list(filter(None, (place.lacking(each) for each in context if not each.names)))


def _notation(document: Document, number: int, place: Place, beside: Collection[int] = ()) -> list[str]:
    """Lean parses a command before its prefixes run, so `local notation` cannot be one."""
    context = sorted(set(document.scopes.in_force(number)) - set(document.with_context(beside)))
    return list(filter(None, (place.lacking(document.commands[n]) for n in context if document.commands[n].names)))
