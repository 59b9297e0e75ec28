"""The job that publishes private work with `replace`: in place of what has its name, or as usual if that is free."""

from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from prove2me.teams.access import may_change
from theorems.access import visible_theorems
from theorems.curation import revising
from theorems.models import Job, Publication, Theorem
from theorems.models.publications import REPLACEMENT
from theorems.publications import dependencies, modules, publication_job
from theorems.queue import jobs


def run(job: Job, judge: Judge) -> jobs.Write:
    publication = job.publications.get()
    # Or of two versions, the one that Lean is slower on would stay.
    dependencies.wait_for_earlier(job, [publication.module_name])
    store = publication_job.judge_one(job, judge, publication, check_name=_predecessor)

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
    theorem, module_id = _predecessor(publication), publication.checked_id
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


def _predecessor(publication: Publication) -> Theorem | None:
    """What it will replace, or None if its name is free."""
    seen = visible_theorems(publication.account).filter(environment_id=publication.environment_id)
    theorem = seen.filter(module_name=publication.module_name).first()
    if theorem is None:
        publication_job.require_free_name(publication)
        return None
    revising.require_replaceable(theorem, publication)
    if not may_change(publication.account, theorem):
        raise Rejection("not_submitter", f"Only its submitter or an owner of its team may replace {theorem.name}.")
    if theorem.team_id != publication.team_id:
        fix = f"with team_id {theorem.team_id}" if theorem.team_id else "without team_id"
        raise Rejection("wrong_team", f"Replacing {theorem.name} cannot change who sees it: send it {fix}.")
    return theorem


KIND = jobs.Kind(REPLACEMENT, run, publication_job.give_up)
