"""The job that publishes an imported file. A theorem's comes whole, and Lean's outline says where to cut it."""

import inspect
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from lean_worker import names, workbench
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.outlines import Command
from lean_worker.sources import Imports
from prove2me.errors import Invalid
from theorems.models import Job, Publication
from theorems.publications import modules, publication_job, publishing
from theorems.queue import jobs

NO_DESCRIPTION = "Imported without a description."
UNDECLARED = "It declares no theorem of its own name: the file of `theorem A.b` must be Theorems/Thm_A_b.lean."
CUT_FIELDS = ("name", "title", "preamble", "formal_statement", "description")


def run(job: Job, judge: Judge) -> jobs.Write:
    publication = job.publications.get()
    with judge.batch((job.account_id, publication.private_to)):
        prepare = None if publication.is_definition else partial(cut, judge, publication)
        store = publication_job.judge_one(job, judge, publication, prepare=prepare)

    def write() -> None:
        store()
        # A refused file stays whole, so that the next import knows it again.
        if publication.checked_id:
            publication.save(update_fields=CUT_FIELDS)
        publication_job.publish_passed(job)

    return write


def cut(judge: Judge, whole: Publication, imports: Imports) -> None:
    """Sets its `CUT_FIELDS`, and saves nothing."""
    text = modules.draft_of(whole).text
    commands = workbench.outline(judge, text, imports, screen=True).commands
    stated = ((number, ".".join(names.parts_of(name))) for number, it in enumerate(commands) for name in it.theorems)
    number, name = next((each for each in stated if names.theorem_module(each[1]) == whole.module_name), (0, ""))
    if not name:
        raise Rejection("undeclared", UNDECLARED)
    with workbench.distrusting():
        start = _opening(commands[: number + 1]).start
        preamble, statement = (
            text.encode()[:start].decode().rstrip().lstrip("\n"),
            text.encode()[start:].decode().rstrip(),
        )
    # The first paragraph is empty if the file's header has no description.
    described, *rest = whole.description.split("\n\n")
    description = "\n\n".join([described or inspect.cleandoc(commands[number].description), *rest]).strip()
    try:
        item = publishing.problem(name, statement, description or NO_DESCRIPTION, preamble=preamble, title=whole.title)
    except Invalid as error:
        raise Rejection(error.code, error.message) from None
    for field in CUT_FIELDS:
        setattr(whole, field, getattr(item, field))


def _opening(commands: Sequence[Command]) -> Command:
    """Of the statement whose theorem is the last of these.

    Solvers copy the preamble, and a `solution` inside a namespace would not count. So the statement takes in the
    namespaces around it, unless they declare something first.
    """
    *before, theorem = commands
    inside = list(takewhile(lambda command: command.namespace != "[anonymous]", reversed(before)))
    return inside[-1] if inside and not any(command.names for command in inside) else theorem


KIND = jobs.Kind("import", run, publication_job.give_up)
