"""One turn of one module's job. A turn is a few seconds of work and one write, so an interrupted push loses little."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from lean_worker.judge import Judge
from projects.models import Build, Piece, PushedModule
from projects.pushing import building, proving, schedule, storing
from projects.pushing.naming import Names, with_theorems
from projects.pushing.parts import CutFile, Part
from projects.pushing.shelf import Shelf
from projects.pushing.stating import Stating
from theorems.models import Job
from theorems.queue import jobs

Step = PushedModule.Step

TURN_SECONDS = 5
# The write holds the environment's lock.
TURN_PARTS = 50


def run(job: Job, judge: Judge, module: PushedModule) -> jobs.Write:
    modules = list(module.push.modules.all())
    upstream = building.upstream_of(module, modules)
    if module.step == Step.BUILD:
        return _build(judge, module, upstream)
    cut = building.cut_file(module)
    with judge.batch(str(module.push_id)):
        if module.step == Step.STATE:
            store = _state(job, judge, module, cut, modules)
        else:
            store = _prove(judge, module, cut, upstream)

    def write() -> None:
        store()
        _move_on(job, module, is_through=not _parts_left(module, cut))

    return write


def _state(job: Job, judge: Judge, module: PushedModule, cut: CutFile, modules: Sequence[PushedModule]) -> jobs.Write:
    upstream = building.upstream_of(module, modules)
    named = Names(module, _parts_left(module, cut)[:TURN_PARTS], modules)
    shelf = Shelf(module, upstream, _stated(module, upstream), named.pieces.values())
    stating = Stating(module, cut, named, shelf, judge)
    return partial(storing.store, job, module, [stating.decide(part) for part in _for_a_turn(module, cut)])


def _prove(judge: Judge, module: PushedModule, cut: CutFile, upstream: Sequence[PushedModule]) -> jobs.Write:
    stated = _stated(module, upstream)
    ahead = {each.number: each for each in stated if each.file == module.path and each.number >= module.next_command}
    earlier = [each for each in stated if each.file != module.path or each.number not in ahead]
    shelf = Shelf(module, upstream, earlier, ahead.values())
    prover, tried = proving.Proving(module, cut, shelf, judge, list(ahead.values())), []
    for part in _for_a_turn(module, cut):
        if piece := ahead.get(part.number):  # or somebody has deleted it meanwhile
            if piece.is_intact and not (piece.build_key or piece.is_refused or piece.kept_inside):
                tried.append(prover.prove(part, piece))
            shelf.put(piece)
    return partial(proving.store, module.push, tried)


def _stated(module: PushedModule, upstream: Sequence[PushedModule]) -> list[Piece]:
    """The pieces that this push has decided in these files."""
    files = [each.path for each in (*upstream, module)]
    return with_theorems(module.push.project.pieces.filter(push_id=module.push_id, file__in=files))


def _build(judge: Judge, module: PushedModule, upstream: Sequence[PushedModule]) -> jobs.Write:
    build = building.build(judge, module, upstream)

    def write() -> None:
        Build.objects.bulk_create([build], ignore_conflicts=True)  # a pull may have made the same
        PushedModule.objects.filter(pk=module.pk).update(job=None)
        schedule.advance(module.push)

    return write


def _parts_left(module: PushedModule, cut: CutFile) -> list[Part]:
    return [each for each in cut.parts if each.number >= module.next_command]


def _for_a_turn(module: PushedModule, cut: CutFile) -> Iterator[Part]:
    """Moves the module's `next_command` along."""
    end = None
    for part in _parts_left(module, cut)[:TURN_PARTS]:
        yield part
        module.next_command = part.number + 1
        # The first part may have had to wait for the library to load.
        end = end or time.monotonic() + TURN_SECONDS
        if time.monotonic() > end:
            return


def _move_on(job: Job, module: PushedModule, *, is_through: bool) -> None:
    if is_through:
        unproved = module.push.project.pieces.filter(push_id=module.push_id, file=module.path, build_key="")
        has_proofs = module.step == Step.STATE and unproved.filter(is_refused=False, kept_inside=False).exists()
        module.step, module.next_command = Step.PROVE if has_proofs else Step.DONE, 0
    if module.step == Step.DONE:
        module.job = None
    else:
        # As the account's oldest job, it most likely goes on in this worker, whose Lean has loaded the file's library.
        jobs.take_another_turn(job)
    module.save(update_fields=["step", "next_command", "job"])
    if is_through:
        schedule.advance(module.push)
