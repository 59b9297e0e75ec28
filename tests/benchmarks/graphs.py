"""The graph routes in a library of the hosted platform's size, against reading one theorem there."""

from functools import partial
from uuid import UUID

from django.db import connection, transaction
from django.test.utils import setup_databases, setup_test_environment, teardown_databases, teardown_test_environment

from prove2me.services.lease import embedded_services
from tests.benchmarks.measuring import Figure, benchmark, medians
from tests.client import ApiClient
from tests.factories import UserFactory
from tests.theorems.factories import make_proof, make_theorem
from theorems.models import Module, Submission, Theorem

DEFINITIONS, DECLARATIONS, HUB_IMPORTERS, CHAIN = 150_000, 650_000, 100_000, 10_000
HUB, CHAIN_TOP, ORDINARY = 0, DEFINITIONS, 400_000
CHAIN_FOOT = CHAIN_TOP + CHAIN


def key(number):
    return f"lpad(to_hex({number}), 32, '0')::uuid"


def copies(row, first, **changed):
    """Copies of a real row, numbered `n`."""
    table = row._meta.db_table
    columns = [field.column for field in row._meta.concrete_fields]
    values = [changed.get(column, column) for column in columns]
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(values)} "
        f"FROM {table}, generate_series({first}, {DECLARATIONS - 1}) n WHERE id = '{row.pk}'"
    )


@transaction.atomic
def build():
    """Each theorem imports three definitions, and has a sketch that imports six theorems and uses one."""
    theorem = make_theorem()
    sketch = make_proof(theorem, premises=[make_theorem()])
    theorems = f"generate_series({DEFINITIONS}, {DECLARATIONS - 1}) n"
    notion = f"CASE WHEN k = 0 AND n < {DEFINITIONS + HUB_IMPORTERS} THEN {HUB} ELSE 1 + (n * 7 + k) % 149999 END"
    lemma = f"CASE WHEN k = 0 THEN n + 1 ELSE {DEFINITIONS} + (n * 31 + k * 4999) % {DECLARATIONS - DEFINITIONS} END"
    own = {"id": key("n"), "name": "'t' || n"}
    statements = [
        # Without triggers and foreign keys' checks, which would take an hour.
        "SET LOCAL session_replication_role = replica",
        copies(theorem.module, 0, **own),
        copies(
            theorem,
            0,
            **own,
            module_id=key("n"),
            module_name="'m' || n",
            status=f"CASE WHEN n < {DEFINITIONS} THEN 'Definition' ELSE 'Open' END",
            formal_statement=f"CASE WHEN n < {DEFINITIONS} THEN '' ELSE formal_statement END",
        ),
        copies(sketch, DEFINITIONS, id=key("n"), theorem_id=key("n"), job_id="n", verdict_id="n"),
        "INSERT INTO theorems_moduleimport (module_id, imported_id, ordinal) "
        f"SELECT {key('n')}, {key(notion)}, k FROM {theorems}, generate_series(0, 2) k",
        "INSERT INTO theorems_submissionimport (submission_id, imported_id, ordinal) "
        f"SELECT {key('n')}, {key(lemma)}, k FROM {theorems}, generate_series(0, 5) k ON CONFLICT DO NOTHING",
        f"INSERT INTO theorems_premise (submission_id, theorem_id) SELECT {key('n')}, {key('n + 1')} FROM {theorems} "
        f"WHERE n < {CHAIN_FOOT} OR (n > {CHAIN_FOOT} AND n % 10 < 9)",
        "ANALYZE",
    ]
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
    assert Module.objects.count() == Theorem.objects.count() > Submission.objects.count()


@benchmark
def graphs(options):
    with embedded_services():
        setup_test_environment()
        databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=[])
        try:
            build()
            yield from figures(ApiClient(UserFactory()), options.rounds)
        finally:
            teardown_databases(databases, verbosity=0)
            teardown_test_environment()


def figures(client, rounds):
    def read(number, route, _round=0):
        reply = client.get(f"/theorems/{UUID(int=number)}{route}")
        assert reply.status_code == 200
        return reply.json()

    assert [leaf["closability"] for leaf in read(CHAIN_TOP, "/open-leaves")["open_leaves"]] == [CHAIN]
    parents = f"/graph?expand_node={UUID(int=HUB)}&direction=parents"
    for what, number, route in [
        ("decompositions", ORDINARY, "/decompositions"),
        ("a graph that is cut to fit", ORDINARY, "/graph?depth=10"),
        ("a graph with a definition that 100,000 import", CHAIN_TOP, "/graph?depth=1"),
        ("the first page of those importers", HUB, parents),
        ("the last page of those importers", HUB, f"{parents}&offset={HUB_IMPORTERS - 50}"),
        ("a frontier 10 deep", ORDINARY, "/open-leaves"),
        ("a frontier 10,000 deep", CHAIN_TOP, "/open-leaves"),
    ]:
        yield Figure(what, *medians(rounds, partial(read, number, route), partial(read, ORDINARY, "")))
