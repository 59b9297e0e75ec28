"""Has the judge check that a goal is a campaign's template at some value, or only that the template compiles.

The filled template is checked as a problem that gets no name, and the goal is then offered as its proof. So the two
are compared as a solution is with its target: by what their constants mean, and not by what they are called.
"""

import re
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from campaigns.models import Campaign, Comparison
from campaigns.models.campaigns import DECIMAL
from lean_worker import exports, messages, names
from lean_worker.errors import Rejection, Undecided
from lean_worker.judge import Judge
from lean_worker.sources import Draft, Imports
from missions.campaigning import HOLE
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Invalid, Unavailable
from theorems.environments import registry
from theorems.locks import lock_account
from theorems.models import Job, Theorem
from theorems.models.jobs import SERVICE_ERROR
from theorems.publications import dependencies, modules
from theorems.queue import jobs

Result = Comparison.Result
Question = dict[str, object]

AGAIN = "Press the button again in a few seconds."
MAX_DIGITS = 1000
# A moderator is waiting at the review page.
PRIORITY = 1
SAMPLE_VALUES: dict[str, str] = {Campaign.ValueType.INTEGER: "1", Campaign.ValueType.REAL: "1.5"}


def request(moderator: User, campaign: Campaign, goal: Theorem, value: str) -> None:
    """Queue the comparison. Call it before the transaction that calls `require_same`, since that may roll back."""
    _ask(moderator, campaign, _question(campaign, goal, value))


def require_same(campaign: Campaign, goal: Theorem, value: str) -> None:
    if refusal := _refusal(campaign, _question(campaign, goal, value)):
        raise Conflict("goal_mismatch", f"The judge could not match the goal with the template at {value}. {refusal}")


def request_compiling(moderator: User, campaign: Campaign) -> None:
    """Queue a check of the template alone, for `require_compiling`."""
    _ask(moderator, campaign, _question(campaign, None, SAMPLE_VALUES[campaign.value_type]))


def require_compiling(campaign: Campaign) -> None:
    value = SAMPLE_VALUES[campaign.value_type]
    if refusal := _refusal(campaign, _question(campaign, None, value)):
        raise Invalid("broken_template", f"The judge tried the template with the value {value}. {refusal}")


@transaction.atomic
def _ask(moderator: User, campaign: Campaign, question: Question) -> None:
    """Unless it has passed or is under way. A refusal is asked again, since a missing import may exist by now."""
    environment = campaign.foundation.environment
    lock_account(moderator.pk)
    if not _asked(campaign, question).filter(result__in=[Result.SAME, Result.WAITING]).exists():
        registry.require_sound(environment)
        Comparison.objects.create(job=jobs.enqueue(KIND, moderator, environment, priority=PRIORITY), **question)


def _asked(campaign: Campaign, question: Question) -> QuerySet[Comparison]:
    return Comparison.objects.filter(job__environment=campaign.foundation.environment_id, **question)


def _refusal(campaign: Campaign, question: Question) -> str:
    """Empty if it has passed. Raises while the judge has given no answer."""
    asked = _asked(campaign, question)
    if asked.filter(result=Result.SAME).exists():
        return ""
    # The press of the button that reads an answer has already asked again.
    last = asked.exclude(result=Result.WAITING).order_by("pk").last()
    if last is None:
        raise Conflict("comparison_pending", f"The judge is checking the template, and nothing is saved yet. {AGAIN}")
    if last.result == Result.ERROR:
        raise Unavailable(SERVICE_ERROR, f"The judge gave no answer, and has been asked again. {last.message} {AGAIN}")
    return last.message


def _question(campaign: Campaign, goal: Theorem | None, value: str) -> Question:
    if not re.fullmatch(DECIMAL, value) or len(value) > MAX_DIGITS:
        raise Invalid(
            "invalid_value", f"The value must be a plain decimal of up to {MAX_DIGITS} digits, like 246 or 2.5."
        )
    if "." in value and campaign.value_type == Campaign.ValueType.INTEGER:
        raise Invalid("invalid_value", "This campaign tracks an integer: give the value without a fraction.")
    if goal and goal.environment_id != campaign.foundation.environment_id:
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
        return partial(_store, job, _result_of(rejection), f"The error is in the template itself: {why}")
    if goal is None:
        return partial(_store, job, Result.SAME, "")
    levels = exports.universes(bytes(goal.module.export), goal.name)
    constant = "@" + ".".join(f"«{part}»" for part in goal.name.split(".")) + levels
    source = f"import {goal.module_name}\ntheorem solution{levels} : type_of% {constant} := {constant}\n"
    try:
        checked = judge.judge(source, dependencies.closure([goal.module_id]), target, disproof=False)
    except Rejection as rejection:
        return partial(_store, job, _result_of(rejection), _reworded(rejection))
    if not _rests_on_goal_alone(goal, checked.premises):
        return partial(_store, job, Result.REFUSED, "The goal cannot be compared, since its notation interferes.")
    return partial(_store, job, Result.SAME, "")


def _result_of(rejection: Rejection) -> Result:
    return Result.ERROR if isinstance(rejection, Undecided) else Result.REFUSED


def _filled_template(job: Job, judge: Judge, comparison: Comparison) -> Imports:
    module = names.theorem_module(comparison.name)
    draft = Draft.problem(module, comparison.name, comparison.preamble, comparison.statement)
    wanted = judge.platform_imports(draft.text)
    found = dependencies.find(job, wanted)
    dependencies.require_all(job, wanted, found)
    modules.require_importable(found, None)
    below = dependencies.closure([each.module_id for each in found])
    filled = judge.publish(draft, below)
    return below.adding(filled.key, filled.frozen, below.direct).only([filled.key])


def _rests_on_goal_alone(goal: Theorem, premises: Sequence[str]) -> bool:
    """Whatever the goal's module makes of the two lines above, proving the goal must then prove the template."""
    others = Theorem.objects.filter(module__in=[UUID(key) for key in premises]).exclude(pk=goal.pk)
    return str(goal.module_id) in premises and not others.exclude(status=Theorem.Status.PROVED).exists()


def _reworded(rejection: Rejection) -> str:
    """The judge speaks to a solver, about a file that the moderator has not seen."""
    if rejection.code not in messages.MISMATCH_CODES:
        return messages.for_solution(rejection)[1]
    return rejection.detail.replace("`solution`", "the goal").replace("the kernel", "The kernel", 1)


def _store(job: Job, result: Result, message: str) -> None:
    Comparison.objects.filter(job=job).update(result=result, message=message)


KIND = jobs.Kind("comparison", _run, lambda job, why: _store(job, Result.ERROR, why.detail))
