"""From the names in a header to published modules, and from those to all that they import."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Q, QuerySet

from lean_worker.errors import OUTDATED, Rejection
from lean_worker.judge import Judge
from lean_worker.names import mentioned_modules, respelled
from lean_worker.sources import Draft, Frozen, Imports, ModuleRef
from prove2me.database import sql
from prove2me.teams.access import team_ids
from theorems.access import theorems_open_to, visible_theorems
from theorems.models import Job, Module, Publication, Recompilation, Submission, Theorem
from theorems.models.publications import REMOVED, REPLACEMENT
from theorems.publications.compiled import SharedBuilds
from theorems.queue.jobs import MustWait, Stale

NAMES_SHOWN = 20
FIELDS = ("name", "module_name", "module", "status", "is_outdated", "is_private", "team", "creator")

CLOSURE = """
WITH RECURSIVE reached(id) AS (
    SELECT unnest(%s::uuid[])
    UNION
    SELECT edge.imported_id FROM theorems_moduleimport edge JOIN reached ON edge.module_id = reached.id
)
SELECT module.id, module.name,
       ARRAY(SELECT imported_id FROM theorems_moduleimport WHERE module_id = module.id ORDER BY ordinal)
FROM reached JOIN theorems_module module USING (id)
ORDER BY module.depth, module.id
"""


def find(job: Job, names: Sequence[str], private_to: UUID | None = None) -> list[Theorem]:
    """Those of the named modules that the job's account can see, in order. Waits for any that it queued earlier.

    Those of the audience `private_to` count too: a team's proof is judged again even after its author has left.
    """
    # Asked first: a publication that finishes between the two queries is then found by one of them.
    queued = dict(_earlier(job, names).filter(status__in=Publication.UNFINISHED).values_list("module_name", "job_id"))
    visible = visible_theorems(job.account) | theorems_open_to(private_to)
    visible = visible.filter(environment_id=job.environment_id, module_name__in=names)
    found = {each.module_name: each for each in visible.only(*FIELDS)}
    for name, job_id in queued.items():
        if name not in found:
            raise MustWait(job_id)
    wait_for_revisions(job, list(found.values()))
    return [found[name] for name in names if name in found]


def wait_for_revisions(job: Job, theorems: Sequence[Theorem]) -> None:
    """For the replacements of these that its account queued earlier, and for outdated ones to be compiled again."""
    if private := [each.module_name for each in theorems if each.is_private]:
        _wait_for(_earlier(job, private).filter(job__kind=REPLACEMENT))
    if outdated := [each.pk for each in theorems if each.is_outdated]:
        # Not for its own job, which is queued only once all that it imports is current.
        under_way = Recompilation.objects.filter(job__environment=job.environment_id).order_by("job").first()
        errors = Theorem.objects.filter(pk__in=outdated, is_outdated=True).values_list("recompile_error", flat=True)
        if len(errors) < len(outdated):
            raise Stale
        if under_way and not any(errors):
            raise MustWait(under_way.job_id)


def wait_for_earlier(job: Job, names: Sequence[str]) -> None:
    _wait_for(_earlier(job, names))


def _wait_for(publications: QuerySet[Publication]) -> None:
    if last := publications.filter(status__in=Publication.UNFINISHED).order_by("job").only("job").last():
        raise MustWait(last.job_id)


def require_all(job: Job, names: Sequence[str], found: Sequence[Theorem]) -> None:
    require_up_to_date(found)
    known = {each.module_name for each in found}
    missing = [name for name in names if name not in known][:NAMES_SHOWN]
    if not missing:
        return
    failed = _earlier(job, missing).filter(status__in=["FAILED", "ERROR"]).order_by("created_at").last()
    if failed:
        advice = f"Your publication of {failed.name} failed (job {failed.id}): fix it, then send this again."
    elif misspelled := [name for name in missing if "." in name and respelled(name) != name]:
        imports = ", ".join(f"`import {respelled(name)}`" for name in misspelled)
        advice = f"A module's name is `Thm_` or `Def_` and then its name, with `_` for each dot: write {imports}."
    else:
        advice = "This environment has no such published module: check the name, or publish it first."
    raise Rejection("unknown_import", f"unknown import: {', '.join(missing)}. {advice}")


def require_up_to_date(theorems: Sequence[Theorem]) -> None:
    if reason := why_outdated(theorems):
        raise Rejection(OUTDATED, reason)


def why_outdated(theorems: Sequence[Theorem]) -> str:
    """Empty if none of them is."""
    names = listed([each for each in theorems if each.is_outdated])
    return names and (
        f"Outdated, because work that it imports was replaced: {names}. "
        "Wait until the server has compiled it again, or replace it if it no longer compiles."
    )


def of_source(job: Job, judge: Judge, source: str) -> Imports:
    """For a file that stays its sender's alone, and so may import all that its sender can see."""
    names = judge.platform_imports(source)
    imported = find(job, names)
    require_all(job, names, imported)
    return closure([each.module_id for each in imported])


def require_open_to(private_to: UUID | None, imported: Sequence[Theorem]) -> None:
    """Work with that audience may import public work and that audience's own, so whoever sees it sees all under it."""
    if private := listed([each for each in imported if each.private_to not in (None, private_to)]):
        reason = (
            "Private work may import only public work and work of the same team, or without a team its owner's own: "
            "share yours with the team, or send `team_id`."
            if private_to
            else "Public work may import only public work: make it public first."
        )
        raise Rejection("private_import", f"unknown import: {private} is private. {reason}")


def may_be_private(attempt: Submission, team_id: UUID | None = None, released: Collection[UUID] = ()) -> bool:
    """Whether a file names work that its author knows of and that the public, or else that team, may not see.

    That is what they or their teams sent as private, even if it failed, was removed or is elsewhere. The author of a
    file that is hidden already may have left a team since, so then every team's work counts.

    Lean reports no imports for a header with a typo in it, so a failed file is searched for module names instead.
    Say Ada sent `Def_Secret` as private, and then tries a public theorem with `imprt Definitions.Def_Secret`. That
    fails and has no imports, yet names her private work, so it stays hidden until `Def_Secret` is public. Had the name
    been taken by someone's public definition, her file would mean that one, and would show.

    The theorems in `released` are about to become public, and count as public.
    """
    mentioned = mentioned_modules(attempt.source)
    seen = (theorems_open_to(team_id) | Theorem.objects.filter(pk__in=released)).filter(module_name__in=mentioned)
    is_hidden = attempt.is_author_only if team_id else attempt.is_private
    of_a_team = Q(team__isnull=False) & (Q() if is_hidden else Q(team__in=team_ids(attempt.author_id)))
    sent = Publication.objects.filter(
        Q(account=attempt.author_id) | of_a_team, module_name__in=mentioned, is_private=True
    )
    if team_id:
        sent = sent.exclude(team=team_id)
    here = seen.filter(environment_id=attempt.theorem.environment_id).values("module_name")
    return sent.filter(~Q(module_name__in=here) | Q(error_code=REMOVED)).exclude(theorem__in=seen).exists()


def private_mentions(attempt: Submission) -> QuerySet[Theorem]:
    known = visible_theorems(attempt.author).filter(environment_id=attempt.theorem.environment_id, is_private=True)
    return known.filter(module_name__in=mentioned_modules(attempt.source)).only(*FIELDS)


def listed(theorems: Sequence[Theorem]) -> str:
    return ", ".join(each.module_name for each in theorems[:NAMES_SHOWN])


def closure(module_ids: Sequence[UUID]) -> Imports:
    rows = sql.run(CLOSURE, [list(module_ids)]) if module_ids else []
    modules = [ModuleRef(str(key), name, tuple(map(str, imports))) for key, name, imports in rows]
    return Imports([str(key) for key in module_ids], modules, _frozen, SharedBuilds())


def _frozen(key: str) -> Frozen:
    module = Module.objects.get(pk=key)
    draft = Draft(module.name, module.text, module.theorem_name or None, module.statement_line)
    return Frozen(draft, bytes(module.export), module.has_metaprograms)


def _earlier(job: Job, names: Sequence[str]) -> QuerySet[Publication]:
    return Publication.objects.filter(
        account_id=job.account_id, environment_id=job.environment_id, module_name__in=names, job_id__lt=job.pk
    )
