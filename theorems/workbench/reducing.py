"""Takes reductions in and queues them. `reduction_job` has them judged."""

from collections.abc import Mapping
from uuid import UUID

from django.db import transaction

from prove2me.accounts.models import User
from prove2me.lookups import get_by_id
from theorems.access import in_audience, visible_theorems
from theorems.models import Reduction, Theorem
from theorems.publications import publishing
from theorems.submissions import submitting
from theorems.workbench import checking, reduction_job


class Described(publishing.Labels, total=False):
    description: str


@transaction.atomic
def reduce(
    author: User,
    theorem: Theorem,
    code: str,
    explanation: str = "",
    described: Mapping[str, Described] | None = None,
    *,
    is_agent: bool = False,
    agent: str = "",
) -> Reduction:
    """Publish the file's open theorems and the sketch, or nothing. `described` is by the lemmas' full names."""
    submitting.require_provable(theorem)
    publishing.require_size(code)
    return Reduction.objects.create(
        job=checking.enqueue(reduction_job.KIND, author, theorem.environment, theorem.team_id),
        theorem_id=theorem.pk,
        code=code,
        explanation=explanation,
        described=described or {},
        is_agent=is_agent,
        agent=agent,
    )


def access_reduction(reader: User, reduction_id: UUID | str) -> Reduction:
    own = Reduction.objects.filter(in_audience(reader, "job__account", "job__team"), job__account=reader)
    return get_by_id(own.select_related("job").defer("code", "described"), reduction_id)


def lemmas_of(reduction: Reduction) -> list[Theorem]:
    """As they are now, in the order of the file."""
    found = visible_theorems(reduction.job.account).only("name", "status").in_bulk(reduction.lemma_ids)
    return [found[each] for each in reduction.lemma_ids if each in found]
