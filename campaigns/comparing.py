"""Has the judge check that a goal is a campaign's template at some value.

The filled template is checked as a problem that gets no name, and the goal is then offered as its proof. So the two
are compared as a solution is with its target: by what their constants mean, and not by what they are called.
"""

import re
import time
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from django.db import transaction

from campaigns.models import Campaign, Comparison
from campaigns.models.campaigns import DECIMAL
from lean_worker import messages, names
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.sources import Draft, Imports, ModuleRef
from missions.campaigning import HOLE
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Invalid
from theorems.environments import registry
from theorems.models import Job, Theorem
from theorems.publications import dependencies, modules
from theorems.queue import jobs

Result = Comparison.Result

MAX_DIGITS = 1000
# A moderator is waiting at the review page.
PRIORITY = 1
PATIENCE_SECONDS = 20.0


def request(moderator: User, campaign: Campaign, goal: Theorem, value: str) -> None:
    """Queue the comparison unless it has passed or is under way, and wait a while for it. Hold no transaction."""
    question = _question(campaign, goal, value)
    with transaction.atomic():
        comparison = Comparison.objects.filter(**question).exclude(result=Result.REFUSED).first()
        if comparison is None:
            registry.require_sound(goal.environment)
            job = jobs.enqueue(KIND, moderator, goal.environment, priority=PRIORITY)
            comparison = Comparison.objects.create(job=job, **question)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while Comparison.objects.filter(pk=comparison.pk, result=Result.WAITING).exists() and time.monotonic() < deadline:
        time.sleep(0.1)


def require_same(campaign: Campaign, goal: Theorem, value: str) -> None:
    comparisons = list(Comparison.objects.filter(**_question(campaign, goal, value)).order_by("-pk"))
    if any(each.result == Result.SAME for each in comparisons):
        return
    # A slow judge answers after the moderator has been told to come back, and by then they have asked again.
    for each in comparisons:
        if each.result == Result.REFUSED:
            raise Conflict(
                "goal_mismatch", f"The judge could not match the goal with the template at {value}. {each.message}"
            )
    raise Conflict("comparison_pending", "The judge is still comparing the goal with the template: try again shortly.")


def _question(campaign: Campaign, goal: Theorem, value: str) -> dict[str, object]:
    if not re.fullmatch(DECIMAL, value) or len(value) > MAX_DIGITS:
        raise Invalid(
            "invalid_value", f"The value must be a plain decimal of up to {MAX_DIGITS} digits, like 246 or 2.5."
        )
    if "." in value and campaign.value_type == Campaign.ValueType.INTEGER:
        raise Invalid("invalid_value", "This campaign tracks an integer: give the value without a fraction.")
    if goal.environment_id != campaign.foundation.environment_id:
        raise Invalid("wrong_environment", f"This campaign's entries must be in {campaign.foundation.environment}.")
    # `f -1` would be a difference.
    statement = campaign.template_statement.replace(HOLE, f"({value})" if value.startswith("-") else value)
    return {
        "goal": goal,
        "name": campaign.template_theorem,
        "preamble": campaign.template_preamble,
        "statement": statement,
    }


def _run(job: Job, judge: Judge) -> jobs.Write:
    comparison = Comparison.objects.select_related("goal").get(job=job)
    goal = comparison.goal
    try:
        target = _filled_template(job, judge, comparison)
    except Rejection as rejection:
        why = messages.for_publication(rejection, is_problem=True)
        return partial(_store, job, Result.REFUSED, f"The template itself is at fault: {why}")
    constant = "@" + ".".join(f"«{part}»" for part in goal.name.split("."))
    source = f"import {goal.module_name}\ntheorem solution : type_of% {constant} := {constant}\n"
    try:
        checked = judge.judge(source, dependencies.closure([goal.module_id]), target, disproof=False)
    except Rejection as rejection:
        return partial(_store, job, Result.REFUSED, _reworded(rejection))
    if not _rests_on_goal_alone(goal, checked.premises):
        return partial(_store, job, Result.REFUSED, "The goal's notation keeps it from being compared.")
    return partial(_store, job, Result.SAME, "")


def _filled_template(job: Job, judge: Judge, comparison: Comparison) -> Imports:
    module = names.theorem_module(comparison.name)
    draft = Draft.problem(module, comparison.name, comparison.preamble, comparison.statement)
    wanted = judge.platform_imports(draft.text)
    found = dependencies.find(job, wanted)
    dependencies.require_all(job, wanted, found)
    modules.require_importable(found, private=False)
    below = dependencies.closure([each.module_id for each in found])
    filled = judge.publish(draft, below)
    closure = [*below.closure, ModuleRef(filled.key, module, tuple(below.direct))]
    return Imports([filled.key], closure, lambda key: filled.frozen if key == filled.key else below.fetch(key))


def _rests_on_goal_alone(goal: Theorem, premises: Sequence[str]) -> bool:
    """Whatever the goal's module makes of the two lines above, proving the goal must then prove the template."""
    others = Theorem.objects.filter(module__in=[UUID(key) for key in premises]).exclude(pk=goal.pk)
    return str(goal.module_id) in premises and not others.exclude(status=Theorem.Status.PROVED).exists()


def _reworded(rejection: Rejection) -> str:
    """The judge speaks to a solver, about a file that the moderator has not seen."""
    if rejection.code != "mismatch":
        return messages.for_solution(rejection)[1]
    return rejection.detail.replace("`solution`", "the goal").replace("the kernel", "The kernel", 1)


def _store(job: Job, result: Result, message: str) -> None:
    Comparison.objects.filter(job=job).update(result=result, message=message)


KIND = jobs.Kind("comparison", _run, lambda job, why: _store(job, Result.REFUSED, why.detail))
