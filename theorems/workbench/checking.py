"""Takes checks in and queues them. `check_job` runs them."""

from dataclasses import asdict
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from prove2me.accounts.models import User
from prove2me.errors import TooMany
from prove2me.lookups import get_by_id
from theorems.environments import registry
from theorems.locks import lock_account
from theorems.models import Check, Environment, Job, Submission, Theorem
from theorems.publications import publishing
from theorems.publications.publishing import Destination, Publishable
from theorems.queue import jobs
from theorems.submissions import submitting
from theorems.workbench.check_job import KIND, Question

TIMEOUT = 60
LIFETIME = timedelta(hours=1)


def check_code(
    account: User, environment: Environment, code: str, *, extract: bool = False, timeout: int = TIMEOUT
) -> Check:
    """Compile any text. With `extract`, also make each `sorry` inside a proof a lemma."""
    publishing.require_size(code)
    return _queue(account, environment, {"code": code, "extract": extract, "timeout": timeout})


def check_proof(
    account: User,
    theorem: Theorem,
    code: str,
    proof_type: str = Submission.ProofType.PROVE,
    *,
    extract: bool = False,
    timeout: int = TIMEOUT,
    form: dict[str, str] | None = None,
) -> Check:
    """Get the verdict that submitting would get."""
    submitting.require_provable(theorem)
    publishing.require_size(code)
    question: Question = {
        "code": code,
        "extract": extract,
        "theorem_id": str(theorem.pk),
        "proof_type": proof_type,
        "timeout": timeout,
    }
    if form:
        question["form"] = form
    return _queue(account, theorem.environment, question)


def check_problem(account: User, problem: Publishable, to: Destination, *, replace: bool, timeout: int) -> Check:
    """Learn what publishing would end in."""
    publishing.require_private_if(replace, to)
    sent = asdict(problem) | {"is_private": to.is_private}
    return _queue(account, to.environment, {"problem": sent, "replace": replace, "timeout": timeout}, to.team_id)


@transaction.atomic
def _queue(account: User, environment: Environment, question: Question, team_id: UUID | None = None) -> Check:
    return Check.objects.create(job=enqueue(KIND, account, environment, team_id), question=question)


def enqueue(kind: jobs.Kind, account: User, environment: Environment, team_id: UUID | None) -> Job:
    """Queue a check or a reduction, unless the account has too many."""
    registry.require_sound(environment)
    lock_account(account.pk)
    unfinished = Job.objects.filter(kind=kind.name, account=account).exclude(state=Job.State.DONE)
    if unfinished.count() >= settings.MAX_PENDING_CHECKS:
        message = f"An account may have at most {settings.MAX_PENDING_CHECKS} pending {kind.name}s: wait for one."
        raise TooMany(f"too_many_{kind.name}s", message, retry_after=2)
    return jobs.enqueue(kind, account, environment, team_id=team_id)


def access_check(reader: User, check_id: UUID | str) -> Check:
    own = Check.objects.filter(job__account=reader, job__created_at__gt=Now() - LIFETIME)
    return get_by_id(own.select_related("job").defer("question"), check_id)


def forget_old() -> None:
    """The sweeper calls this."""
    Job.objects.filter(kind=KIND.name, created_at__lte=Now() - LIFETIME).delete()
