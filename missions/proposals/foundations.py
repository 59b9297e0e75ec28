"""The published definitions that statements rest on. Whoever vouches for a statement must be able to read them."""

from collections.abc import Sequence
from uuid import UUID

from lean_worker.names import mentioned_modules
from missions.models import Proposal, ProposalItem
from theorems.access import theorems_open_to
from theorems.models import Theorem
from theorems.publications import dependencies


def definitions_under(module_ids: Sequence[UUID]) -> list[Theorem]:
    """Those among the modules and all that they import, oldest first."""
    modules = [UUID(module.key) for module in dependencies.closure(module_ids).closure]
    return list(Theorem.objects.filter(module__in=modules, status=Theorem.Status.DEFINITION).order_by("created_at"))


def with_definitions(theorems: Sequence[Theorem]) -> list[Theorem]:
    """These, after all the definitions that they rest on."""
    return list(dict.fromkeys([*definitions_under([each.module_id for each in theorems]), *theorems]))


def imported_by(proposal: Proposal, items: Sequence[ProposalItem]) -> list[Theorem]:
    """The definitions that are not items themselves. Lean has not read a draft yet, so its header is searched."""
    named = {name for item in items if item.is_draft for name in mentioned_modules(item.preamble)}
    found = theorems_open_to(proposal.audience_id).filter(environment_id=proposal.environment_id, module_name__in=named)
    modules = [*found.values_list("module", flat=True), *(item.theorem.module_id for item in items if item.theorem)]
    own = {item.theorem_id for item in items}
    return [each for each in definitions_under(modules) if each.pk not in own]
