"""Moves the modules of a push through their steps. Each module has jobs of its own, so all workers share a push.

BUILD compiles the file as Lake would, once its imports are built. Nothing is published until every file has compiled.
STATE publishes its statements and definitions, once those of its imports are there. PROVE judges its proofs.
A step with nothing to do gets no job: that is what makes a second push fast.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from django.db.models import Case, F, Q, Value, When

from projects.models import Push, PushedModule
from projects.models.pushes import Change
from projects.pushing import starting
from projects.pushing.building import digest_with
from theorems.models import Submission

Step = PushedModule.Step
BUILDING, JUDGING = "building", "judging"

IS_FINISHED = Q(is_refused=True) | (
    Q(theorem__module=F("module_id"), theorem__is_outdated=False)
    & (Q(proof=None, has_proof=False) | Q(proof__status__in=Submission.CHECKED) | Q(change=Change.REFUSED))
)
"""Of a piece whose file has not changed: nobody has deleted or replaced what the last push made of it."""


def advance(push: Push) -> None:
    """Queue all that can start. Hold the environment's lock."""
    modules = list(push.modules.only("name", "path", "imports", "digest", "build_key", "step", "job"))
    before = [(each.build_key, each.step, each.job_id) for each in modules]
    push.stage, push.done, push.total = BUILDING, _start_builds(push, modules), len(modules)
    if push.done == push.total and not push.dry_run:
        push.stage, push.done = JUDGING, _start_judging(push, modules)
    moved = [each for each, was in zip(modules, before, strict=True) if (each.build_key, each.step, each.job_id) != was]
    PushedModule.objects.bulk_update(moved, ["build_key", "step", "job"], batch_size=100)
    push.save(update_fields=["stage", "done", "total"])
    if push.done == push.total:
        starting.start(push)


def _start_builds(push: Push, modules: Sequence[PushedModule]) -> int:
    """Tells how many are built."""
    if all(each.step > Step.BUILD for each in modules):
        return len(modules)
    stored = dict(push.project.builds.values_list("key", "interface"))
    interfaces: dict[str, str] = {}
    for module in modules:
        # A module waits for its job even if a pull has stored the same build, or that job would take the next step.
        if not module.job_id and all(name in interfaces for name in module.imports):
            module.build_key = digest_with(module.digest, map(interfaces.__getitem__, module.imports))
            if module.build_key in stored:
                module.step, interfaces[module.name] = Step.STATE, stored[module.build_key]
            else:
                module.step, module.job = Step.BUILD, starting.enqueue(push)
    return len(interfaces)


def _start_judging(push: Push, modules: Sequence[PushedModule]) -> int:
    """Tells how many are done."""
    unchanged = cache(partial(_unchanged, push, modules))
    stated: set[str] = set()
    skipped = []
    for module in modules:
        if module.step == Step.STATE and not module.job_id and stated.issuperset(module.imports):
            if module.path in unchanged():
                module.step = Step.DONE
                skipped.append(module)
            else:
                module.job = starting.enqueue(push)
        if module.step > Step.STATE:
            stated.add(module.name)
    _carry_over(push, skipped)
    return sum(each.step == Step.DONE for each in modules)


def _carry_over(push: Push, modules: Sequence[PushedModule]) -> None:
    """Their pieces become this push's as they are."""
    push.project.pieces.filter(
        file__in=[each.path for each in modules], build_key__in=[each.build_key for each in modules]
    ).update(push_id=push.pk, change=Case(When(change=Change.REFUSED, then=F("change")), default=Value(Change.SAME)))


def _unchanged(push: Push, modules: Sequence[PushedModule]) -> set[str]:
    """The files of which every part is a finished piece already."""
    finished = Counter(push.project.pieces.filter(IS_FINISHED).exclude(build_key="").values_list("file", "build_key"))
    counts = dict(push.project.builds.values_list("key", "part_count"))
    return {each.path for each in modules if finished[each.path, each.build_key] == counts.get(each.build_key)}
