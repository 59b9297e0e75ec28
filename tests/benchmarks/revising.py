"""How long replacing and deleting private work hold the environment's lock. Lean never runs under it."""

from django.core.management import call_command
from django.db import connection, transaction

from prove2me.runtime.services.lease import embedded_services
from tests.benchmarks.measuring import Figure, benchmark, milliseconds
from tests.factories import UserFactory
from tests.theorems.factories import make_definition, make_environment, make_proof, make_theorem, make_version
from theorems.curation import removal, revising
from theorems.locks import lock_environment
from theorems.models import Submission, Theorem

LARGE, SMALL = 1000, 100


def times(size):
    """Each statement imports the definition, and each proof uses the theorem before it."""
    environment = make_environment()
    own = {"environment": environment, "creator": UserFactory(email=f"{environment.revision}@example.org")}
    definition, chain = make_definition(private=True, **own), []
    for number in range(size):
        chain.append(make_theorem(private=True, imports=[definition], **own))
        make_proof(chain[-1], premises=chain[-2:-1], unused=[definition])
        if number % SMALL == SMALL - 1:
            connection.cursor().execute("ANALYZE")

    def locked(action, *arguments, undo=False):
        with transaction.atomic():
            lock_environment(environment.pk)
            spent = milliseconds(lambda: (action(*arguments), connection.check_constraints()))
            transaction.set_rollback(undo)
        connection.cursor().execute("VACUUM ANALYZE")
        return spent

    deleting = locked(removal.delete_unused, [definition, *chain], Submission.objects.all(), undo=True)
    copies = Theorem.objects.filter(pk__in=[each.pk for each in chain])
    rewriting = locked(revising.replace, [(each, make_version(each)) for each in copies], undo=True)
    assert copies.filter(status="Proved").count() == size
    replacing = locked(revising.replace, [(definition, make_version(definition))])
    assert copies.filter(status="Open", is_outdated=True).count() == size
    return {
        "replace the definition": replacing,
        "queue what it outdated": locked(revising.catch_up, environment.pk, [definition.pk]),
        "replace every statement": rewriting,
        "delete it all": deleting,
    }


@benchmark
def revisions(options):
    with embedded_services():
        call_command("migrate", verbosity=0)
        small, large = times(SMALL), times(LARGE)
        connection.close()
    for what, spent in large.items():
        yield Figure(f"{what}, {LARGE:,} theorems against {SMALL}", spent, small[what], "at most 10")
