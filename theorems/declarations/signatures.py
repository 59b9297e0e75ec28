"""The index of published theorems and definitions. Who may see a row is read from its theorem, at each search."""

from collections.abc import Collection, Iterator
from uuid import UUID

from django.contrib.postgres.search import SearchQuery
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from lean_worker import exports
from lean_worker.diagnostics import storable
from prove2me.accounts.models import User
from theorems.access import visible_theorems
from theorems.declarations.queries import MAX_DOCSTRING, MAX_TYPE, Closeness, Hit, Query, size_of, words_of
from theorems.models import Module, Signature, Theorem

NAME, WORD, USES, CONCLUDES = "=", "~", "@", ">"
# PostgreSQL refuses an index entry of more than 2,712 bytes.
MAX_TERM = 300
MAX_TERMS = 20_000
# A larger export would keep a worker from its next job for seconds. Such work is found by its own name alone.
MAX_EXPORT_BYTES = 8 * 2**20


def index(theorems: QuerySet[Theorem]) -> None:
    """Those of them that are not indexed yet."""
    for pk in theorems.filter(signature=None).values_list("pk", flat=True):
        # None, if it was deleted meanwhile.
        for theorem in Theorem.objects.filter(pk=pk).select_related("module"):
            size = size_of(theorem.name, theorem.module.checked_statement or theorem.preamble)
            row = Signature(theorem=theorem, size=size, terms=_terms(theorem.name, theorem.module))
            with transaction.atomic():
                if Theorem.objects.filter(pk=pk, module=theorem.module_id).select_for_update(no_key=True).exists():
                    Signature.objects.bulk_create([row], ignore_conflicts=True)


def index_on_commit(theorem_ids: Collection[UUID]) -> None:
    """Reading a large export takes a while, so it waits until the environment's lock is free."""
    transaction.on_commit(lambda: index(Theorem.objects.filter(pk__in=theorem_ids)), robust=True)


def _terms(name: str, module: Module) -> list[str]:
    """A problem is found by its theorem, and a definition by all that it declares."""

    def is_wanted(declared: str) -> bool:
        return declared == name if module.theorem_name else "._" not in f".{declared}"

    found = exports.summarise(bytes(module.export) if len(module.export) <= MAX_EXPORT_BYTES else b"", is_wanted)
    terms = [NAME + each for each in ([name] if module.theorem_name else found.names)]
    terms += [WORD + word for word in words_of(" ".join([name, *found.names]))]
    terms += [CONCLUDES + each for each in found.concludes] + [USES + each for each in found.uses]
    return [storable(term, MAX_TERM) for term in terms[:MAX_TERMS]]


def search(reader: User | None, environment_id: int, query: Query, most: int) -> Iterator[Hit]:
    """The best of each tier. A theorem may come again in a later tier."""
    typed = [USES + name for name in query.uses] + ([CONCLUDES + query.concludes] if query.concludes else [])
    in_title = Q(*(Q(search_entry__label__contains=f" {word} ") for word in query.words))
    conditions = {
        Closeness.IS_THE_NAME: _having(NAME + query.q.strip()),
        Closeness.IN_THE_NAME: _having(*(WORD + word for word in query.words)),
        Closeness.IN_THE_DOCSTRING: in_title
        | Q(search_entry__stems=SearchQuery(" ".join(query.words), config="english")),
    }
    for tier in query.tiers:
        rows = _current(visible_theorems(reader), environment_id).filter(
            conditions[tier] & _having(*typed), signature__isnull=False
        )
        texts = [Left(text, MAX_TYPE + 1) for text in ("module__checked_statement", "preamble", "description")]
        shown = rows.values_list("signature__size", "name", "module_name", "id", "status", *texts)
        for size, name, module, pk, status, statement, code, words in shown.order_by("signature__size", "name")[:most]:
            type_ = storable((statement or code).strip(), MAX_TYPE)
            yield Hit(tier, size, name, module, type_, storable(words.strip(), MAX_DOCSTRING), pk, status)


def declaring(importable: QuerySet[Theorem], environment_id: int, name: str) -> QuerySet[Theorem]:
    """What could be imported to get that constant, oldest first."""
    found = _current(importable, environment_id).filter(_having(NAME + name))
    return found.exclude(status=Theorem.Status.DISPROVED).order_by("created_at")


def _current(theorems: QuerySet[Theorem], environment_id: int) -> QuerySet[Theorem]:
    return theorems.filter(environment_id=environment_id, deprecated_at=None, is_outdated=False)


def _having(*terms: str) -> Q:
    return Q(signature__terms__contains=list(terms)) if terms else Q()
