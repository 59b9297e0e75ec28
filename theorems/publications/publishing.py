"""Takes problems and definitions in and queues them. `publication_job` has them judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict, Unpack
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q

from lean_worker import names
from prove2me.accounts.models import User
from prove2me.errors import Invalid, TooLarge, TooMany
from theorems.environments import judges, registry
from theorems.locks import lock_account
from theorems.models import Environment, Publication
from theorems.models.publications import REPLACEMENT
from theorems.publications import publication_job
from theorems.queue import jobs


class Labels(TypedDict, total=False):
    title: str
    source: str
    tags: list[str]
    agent: str


@dataclass(frozen=True)
class Publishable:
    """A problem or a definition that is fit to be queued. Its fields are `Publication`'s."""

    name: str
    module_name: str
    preamble: str
    formal_statement: str
    description: str
    title: str = ""
    source: str = ""
    tags: list[str] = field(default_factory=list)
    agent: str = ""

    def __post_init__(self) -> None:
        require_size(self.preamble + self.formal_statement)


@dataclass(frozen=True)
class Destination:
    """Where work goes, and who sees it there. Its fields too are `Publication`'s. A team's work is private."""

    environment: Environment
    is_private: bool = False
    team_id: UUID | None = None


def problem(
    name: str, formal_statement: str, description: str, preamble: str = "", **labels: Unpack[Labels]
) -> Publishable:
    if not names.is_theorem_name(name):
        raise Invalid(
            "invalid_name",
            "theorem_name must be a valid Lean identifier: parts joined by dots, without «», "
            f"and at most {names.MAX_NAME_BYTES} bytes long.",
        )
    if not formal_statement.strip():
        raise Invalid("invalid", "formal_statement is empty: declare the theorem there, with the proof `sorry`.")
    labels["title"] = labels.get("title") or name
    return Publishable(name, names.theorem_module(name), preamble, formal_statement, description, **labels)


def definition(name: str, code: str, description: str = "", **labels: Unpack[Labels]) -> Publishable:
    if not names.is_definition_name(name):
        raise Invalid(
            "invalid_name",
            f"definition_name must be up to {names.MAX_NAME_BYTES} ASCII letters, digits or underscores.",
        )
    labels["title"] = labels.get("title") or name
    return Publishable(name, names.definition_module(name), code, "", description, **labels)


def require_size(lean_text: str) -> None:
    size, limit = len(lean_text.encode()), judges.limits().source_bytes
    if size > limit:
        raise TooLarge("source_too_large", f"The Lean text has {size} bytes, and the limit is {limit}: split it up.")


def require_batch_size(size: int) -> None:
    if size > settings.MAX_UNFINISHED_JOBS:
        limit = settings.MAX_UNFINISHED_JOBS
        raise TooLarge(
            "batch_too_large", f"A batch may have at most {limit} problems, and this has {size}: send it in parts."
        )


def require_private_if(replace: bool, to: Destination) -> None:
    if replace and not to.is_private:
        raise Invalid("public_work", "Public work never changes, so `replace` goes only with `private` or `team_id`.")


@transaction.atomic
def publish(
    account: User,
    items: Sequence[Publishable],
    to: Destination,
    *,
    replace: bool = False,
    kind: jobs.Kind = publication_job.KIND,
    priority: int = 0,
) -> list[Publication]:
    """Queue all of them in order, or none. An item that was sent before gives its earlier job, unless `replace`."""
    require_private_if(replace, to)
    registry.require_sound(to.environment)
    require_batch_size(len(items))
    lock_account(account.pk)
    earlier = Publication.objects.filter(account=account, module_name__in=[i.module_name for i in items], **vars(to))
    still_stands = Q(theorem__preamble=F("preamble"), theorem__formal_statement=F("formal_statement"))
    earlier = earlier.filter(Q(status__in=Publication.UNFINISHED) | still_stands)
    known = {} if replace else {_identity(each): each for each in earlier}
    new = {_identity(item): item for item in items if _identity(item) not in known}
    if new:
        _require_room(account, len(new))
    for identity, item in new.items():
        chosen = jobs.kinds[REPLACEMENT] if replace else kind
        job = jobs.enqueue(chosen, account, to.environment, team_id=to.team_id, priority=priority)
        known[identity] = Publication.objects.create(account=account, job=job, **vars(item), **vars(to))
    return [known[_identity(item)] for item in items]


@transaction.atomic
def publish_together(
    kind: jobs.Kind, account: User, items: Sequence[Publishable], to: Destination
) -> list[Publication]:
    """Queue them as one job of a kind that calls `publication_job.judge_one` in each turn."""
    registry.require_sound(to.environment)
    lock_account(account.pk)
    _require_room(account, len(items))
    job = jobs.enqueue(kind, account, to.environment, team_id=to.team_id)
    return Publication.objects.bulk_create(Publication(account=account, job=job, **vars(i), **vars(to)) for i in items)


def cancel(publication: Publication) -> None:
    """Cancelling one draft of a proposal cancels all, since they are one job."""
    if publication.status not in Publication.UNFINISHED:
        raise jobs.AlreadyFinished
    jobs.cancel(publication.job)
    publication.refresh_from_db()


def _require_room(account: User, more: int) -> None:
    unfinished = Publication.objects.filter(account=account, status__in=Publication.UNFINISHED)
    if unfinished.count() + more > settings.MAX_UNFINISHED_JOBS:
        raise TooMany(
            "too_many_jobs",
            f"An account may have at most {settings.MAX_UNFINISHED_JOBS} unfinished jobs, so nothing was queued: "
            "wait for some to finish.",
        )


def _identity(item: Publishable | Publication) -> tuple[str, str, str]:
    return item.name, item.preamble, item.formal_statement
