"""Finds out which text is at fault when a patched file does not compile, or no longer means what it meant."""

from collections.abc import Mapping, Sequence

from lean_worker import diagnostics
from lean_worker.errors import Rejection
from projects.pulling.drafts import Draft, Unit
from projects.pulling.progress import Progress
from projects.pulling.proofs import METAPROGRAM
from projects.pulling.sources import identity
from projects.pushing.parts import CutFile

# `#guard_msgs` could hide a `sorry`.
ASSUMING = ("axiom", "#guard_msgs")

Faults = list[tuple[Sequence[Unit], str]]
"""Each with the units in whose text it is, if any."""


def of_errors(draft: Draft, rejection: Rejection, progress: Progress) -> Faults:
    faults: Faults = []
    for error in diagnostics.errors(rejection.diagnostics):
        units, reason = draft.at(error), f"Lean says: {error.message}"
        if error.kind == "metaprogram":
            reason = METAPROGRAM.format(f"`{error.message}`")
            progress.failed |= {each.origin: reason for each in units if each.is_foreign}
        faults.append((units, reason))
    return faults or [((), rejection.detail)]


def of_meaning(draft: Draft, before: CutFile, after: CutFile) -> Faults:
    """Say a helper is an instance, which a later statement picks up. That compiles, and says something else."""
    faults: Faults = []
    meanings = {(each.declared, each.meaning) for each in after.parts}
    for part in before.parts:
        if part.declared and not part.is_hole and (part.declared, part.meaning) not in meanings:
            units = [each for each in draft.units if each.host == part.number and each.written.prefixes]
            faults.append((units, f"It would change what `{part.declared}` means."))
    for start, stop, unit in draft.spans:
        for command in (each for each in after.outline.commands if each.start < stop and start < each.stop):
            if not unit.is_hole and (command.has_sorry or command.keyword in ASSUMING):
                faults.append(([unit], "In this file it would rest on a `sorry` or an axiom."))
    identities = {identity(each.command) for each in after.parts}
    for unit in draft.units:
        if unit.states and identity(unit.states) not in identities:
            faults.append(([unit], f"In this file `{unit.states.names[0]}` would mean something else."))
    return faults


def blame_units(faults: Faults, progress: Progress) -> bool:
    """False if no fault is in any unit's text. One that needs a faulty one gets another chance."""
    reasons = {unit: reason for units, reason in reversed(faults) for unit in units}
    declared = {unit: {*unit.written.declares, unit.site.name * bool(unit.replacing)} for unit in reasons}
    first = [each for each in reasons if all(each.needs.isdisjoint(declared[o]) for o in reasons if o is not each)]
    progress.failed |= {unit.digest: reasons[unit] for unit in first or reasons}
    return bool(reasons)


def blame_by_halves(texts: Mapping[str, Sequence[str]], reason: str, progress: Progress) -> None:
    """For a fault somewhere else. `texts` has the digests for each site that could have caused it, by its key."""
    suspects = [key for key, digests in texts.items() if not progress.cleared.issuperset(digests)]
    if not suspects:  # a limit can strike at any time
        suspects = list(texts)
        progress.cleared.clear()
    if len(suspects) > 1:
        progress.held.update(suspects[len(suspects) // 2 :])
    else:
        progress.failed |= dict.fromkeys(texts[suspects[0]], reason)
