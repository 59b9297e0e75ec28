"""Checked work without Lean, for tests that are not about the judge. All but the judging is the product's own code."""

import itertools
import uuid
from dataclasses import asdict

from django.db import transaction

from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection
from lean_worker.judge import Checked, Published
from lean_worker.sources import Frozen
from tests.factories import UserFactory
from theorems.curation import revising
from theorems.locks import lock_environment
from theorems.models import Environment, Job, Publication, Submission
from theorems.publications import modules, publication_job, publishing
from theorems.queue import jobs
from theorems.submissions import submitting, verdicts

_numbers = itertools.count()


def make_environment(**fields):
    defaults = {"revision": uuid.uuid4().hex, "display_name": "Test", "lean_version": "4.33.1", "roots": ["Init"]}
    return Environment.objects.create(**defaults | fields)


def default_environment():
    return Environment.objects.filter(is_default=True).first() or make_environment(is_default=True)


def make_theorem(
    name=None,
    *,
    creator=None,
    environment=None,
    private=False,
    team=None,
    imports=(),
    description="It holds.",
    claim="True",
    constants=(),
    **fields,
):
    """`fields` go to `publishing.problem`: title, source, tags."""
    name = name or f"claim{next(_numbers)}"
    statement = f"theorem {name} : {claim} := by sorry"
    item = publishing.problem(name, statement, description, preamble=_header(imports), **fields)
    return _publish(item, creator, environment, private, team, imports, constants)


def make_definition(
    name=None, *, creator=None, environment=None, private=False, team=None, imports=(), has_metaprograms=False, **fields
):
    name = name or f"notion{next(_numbers)}"
    item = publishing.definition(name, f"{_header(imports)}def {name} := 0", **fields)
    return _publish(item, creator, environment, private, team, imports, has_metaprograms=has_metaprograms)


def make_pending(theorem, *, author=None, imports=(), disprove=False, explanation=""):
    author = author or (theorem.creator if theorem.is_private else UserFactory())
    source = f"{_header(imports)}theorem solution : True := trivial -- {next(_numbers)}"
    return submitting.submit(author, theorem, source, "disprove" if disprove else "prove", explanation)


def make_proof(theorem, *, premises=(), unused=(), **options):
    """A checked submission that uses `premises` and also imports `unused`. Statuses follow as they would."""
    imports = [*premises, *unused]
    outcome = Checked([str(each.module_id) for each in premises], [])
    return _judge(make_pending(theorem, imports=imports, **options), outcome, imports)


def make_failure(theorem, *, imports=(), error="no", **options):
    rejection = Rejection("compile_error", "", [Diagnostic("error", next(_numbers), 0, error)])
    return _judge(make_pending(theorem, imports=imports, **options), rejection, imports)


def make_version(theorem, *, imports=(), claim="2 = 2", **fields):
    """A publication that has passed, for `revising.replace`."""
    if theorem.is_definition:
        item = publishing.definition(theorem.name, f"{_header(imports)}def {theorem.name} := {claim}", **fields)
    else:
        statement = f"theorem {theorem.name} : {claim} := by sorry"
        item = publishing.problem(
            theorem.name, statement, fields.pop("description", ""), preamble=_header(imports), **fields
        )
    job = jobs.enqueue(publication_job.KIND, theorem.creator, theorem.environment)
    Job.objects.filter(pk=job.pk).update(state=Job.State.DONE)
    place = {"environment": theorem.environment, "is_private": True, "team_id": theorem.team_id}
    publication = Publication.objects.create(account=theorem.creator, job=job, **place, **asdict(item))
    published = Published(str(uuid.uuid4()), Frozen(modules.draft_of(publication), b"", False), claim, [])
    publication_job.keep(publication, published, [each.module_id for each in imports])
    return publication


@transaction.atomic
def replace(theorem, **options):
    """`options` are those of `make_version`. It does not catch up."""
    lock_environment(theorem.environment_id)
    revising.replace([(theorem, make_version(theorem, **options))])


def _header(imports):
    return "".join(f"import {each.module_name}\n" for each in imports)


@transaction.atomic
def _publish(item, creator, environment, private, team, imports, constants=(), has_metaprograms=False):
    environment = environment or default_environment()
    to = publishing.Destination(environment, private or bool(team), team and team.pk)
    (publication,) = publishing.publish(creator or UserFactory(), [item], to)
    Job.objects.filter(pk=publication.job_id).update(state=Job.State.DONE)
    published = Published(
        str(uuid.uuid4()), Frozen(modules.draft_of(publication), b"", has_metaprograms), "True", [], None, constants
    )
    lock_environment(environment.pk)
    module = modules.store(environment.pk, published, [each.module_id for each in imports])
    return publication_job.attach({publication: module.pk})[0]


@transaction.atomic
def _judge(submission, outcome, imports):
    Job.objects.filter(pk=submission.job_id).update(state=Job.State.DONE)
    verdicts.record(submission, outcome, imports)
    submission.theorem.refresh_from_db()
    return Submission.objects.get(pk=submission.pk)
