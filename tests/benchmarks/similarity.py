"""Whether similar theorems are ones whose proofs would help. Proofs decide what is related, and no method sees them."""

import json
import random
import re
import statistics
import subprocess
import uuid
from collections import defaultdict
from pathlib import Path

from django.core.management import call_command
from django.db import connection, transaction

from lean_worker import names
from prove2me.runtime import programs
from prove2me.runtime.services.lease import embedded_services
from tests.benchmarks.measuring import Figure, benchmark
from tests.factories import UserFactory
from tests.theorems.factories import make_environment, make_theorem
from theorems.environments.toolchains import FALLBACK_LEAN
from theorems.models import Module, Theorem
from theorems.search import similarity, text_search

SAMPLE, QUERIES, AT = 4000, 1000, 10
# A lemma is uncommon if at most this many proofs of the sample use it.
UNCOMMON = 10


def sample():
    lean = [programs.lean(FALLBACK_LEAN) / "bin/lean", Path(__file__).with_name("Theorems.lean")]
    rows = [json.loads(line) for line in subprocess.check_output(lean, text=True).splitlines()]
    by_module = {names.theorem_module(name): (name, *rest) for name, rest in rows if names.is_theorem_name(name)}
    return random.Random(1).sample(sorted(by_module.values()), SAMPLE)


def related(rows):
    users, found = defaultdict(set), defaultdict(set)
    for name, _, lemmas in rows:
        for lemma in lemmas:
            users[lemma].add(name)
    for group in (group for group in users.values() if 1 < len(group) <= UNCOMMON):
        for name in group:
            found[name] |= group - {name}
    return found


def publish(rows, *, with_constants):
    """Into an environment of their own, with each name as its title."""
    environment = make_environment()
    model = make_theorem(environment=environment, creator=UserFactory(email=f"{environment.revision}@example.org"))
    modules, theorems = [], []
    for name, constants, _ in rows:
        shared = {"environment": environment, "name": name}
        modules.append(
            Module(id=uuid.uuid4(), statement_line=1, depth=1, constants=constants * with_constants, **shared)
        )
        text = {"module_name": name, "title": name, "formal_statement": name, "status": "Open"}
        theorems.append(Theorem(module=modules[-1], creator=model.creator, **text, **shared))
    Module.objects.bulk_create(modules)
    return {theorem.name: theorem for theorem in Theorem.objects.bulk_create(theorems)}


def by_similarity(theorem):
    return [match.id for match in similarity.best(None, similarity.ranking(None, theorem), AT)]


def by_search(theorem):
    """As a solver would: all the words of its name, and then one fewer from the end, until there are enough."""
    words, found = re.findall(r"[^\W_]+", theorem.name)[:8], {}
    while words and len(found) <= AT:
        found |= dict.fromkeys(
            text_search.search(text_search.Scope(None, [theorem.environment]), " ".join(words), limit=AT + 1).ids
        )
        words.pop()
    return [pk for pk in found if pk != theorem.pk][:AT]


def recall(theorems, method, wanted):
    by_id = {theorem.pk: name for name, theorem in theorems.items()}
    return 100 * statistics.mean(
        len(others & {by_id.get(pk) for pk in method(theorems[name])}) / len(others) for name, others in wanted.items()
    )


@benchmark
def similar(options):
    rows = sample()
    wanted = dict(random.Random(2).sample(sorted(related(rows).items()), QUERIES))
    with embedded_services():
        call_command("migrate", verbosity=0)
        with transaction.atomic():
            whole, worded = publish(rows, with_constants=True), publish(rows, with_constants=False)
            connection.cursor().execute("ANALYZE")
            ours = recall(whole, by_similarity, wanted)
            baselines = recall(whole, by_search, wanted), recall(worded, by_similarity, wanted)
            transaction.set_rollback(True)
        connection.close()
    for what, baseline in zip(("keyword search", "the same ranking on words alone"), baselines, strict=True):
        yield Figure(f"recall at {AT}, against {what}", ours, baseline, "over 1", "%")
