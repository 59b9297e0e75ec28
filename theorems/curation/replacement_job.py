"""The job that publishes private work with `replace`: in place of what has its name, or as usual if that is free."""

from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from theorems.curation import revising
from theorems.models import Job, Publication
from theorems.models.publications import REPLACEMENT
from theorems.publications import dependencies, modules, predecessors, publication_job
from theorems.queue import jobs


def run(job: Job, judge: Judge) -> jobs.Write:
    publication = job.publications.get()
    # Or of two versions, the one that Lean is slower on would stay.
    dependencies.wait_for_earlier(job, [publication.module_name])
    store = publication_job.judge_one(job, judge, publication, check_name=predecessors.to_replace)

    def write() -> None:
        store()
        if module_id := publication.checked_id:
            try:
                _publish(job, publication)
            except Rejection as rejection:
                publication_job.fail(publication, rejection)
                modules.discard([module_id])

    return write


def _publish(job: Job, publication: Publication) -> None:
    theorem, module_id = predecessors.to_replace(publication), publication.checked_id
    assert module_id
    if theorem is None:
        publication_job.publish_passed(job)
    elif modules.draft_of(theorem) == modules.draft_of(publication) and not theorem.is_outdated:
        # So sending it twice costs no proof its verdict.
        revising.reword(theorem, publication)
        publication_job.succeed(publication, theorem)
        modules.discard([module_id])
    else:
        publication_job.require_imports(publication, module_id)
        revising.replace([(theorem, publication)])
        revising.catch_up(job.environment_id, [theorem.pk])


KIND = jobs.Kind(REPLACEMENT, run, publication_job.give_up)
