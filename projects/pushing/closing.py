"""The end of a push: it removes what the project no longer has, writes the report, and lets the next push start."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from django.utils import timezone

from lean_worker.errors import Rejection
from projects.models import Piece, Push, PushedModule
from projects.models.pushes import Change, Reported
from projects.pushing import proving, starting
from prove2me import waiting
from theorems.curation import removal, revising
from theorems.models import Job, Theorem
from theorems.queue import jobs

STAYS = "Somebody's work needs it, so it stays, and is deprecated."
LEFT_OUT = "It declares nothing, and stays in the project's file alone. "
STAYS_PUBLIC = "It is public, and public work never changes, so it stays."


def succeed(push: Push) -> None:
    """Hold the environment's lock, as for all here."""
    project = push.project
    present = list(project.pieces.filter(push_id=push.pk))
    gone = _remove(push, list(project.pieces.exclude(push_id=push.pk).select_related("theorem")))
    project.last_push = push
    project.save(update_fields=["last_push"])
    end(push, report(present, gone))


def _remove(push: Push, pieces: Sequence[Piece]) -> list[Piece]:
    """Gives those that this push is the first to lack."""
    theorems = [each.theorem for each in pieces if each.theorem]
    deleted = set(removal.delete_unused(theorems, proving.pushed_proofs(push.project)))
    rows = push.project.pieces.filter(pk__in=[each.pk for each in pieces])
    rows.filter(theorem=None).delete()
    newly = [each for each in pieces if not each.is_removed]
    Theorem.objects.filter(piece__in=[each.pk for each in newly], is_private=True, deprecated_at=None).update(
        deprecated_at=timezone.now(), deprecated_by=push.account
    )
    rows.update(is_removed=True, build_key="")
    for piece in newly:
        if piece.theorem_id in deleted:
            piece.theorem = None
        piece.reason = "" if not piece.theorem else STAYS if piece.theorem.is_private else STAYS_PUBLIC
    return newly


def report(present: Sequence[Piece], gone: Sequence[Piece]) -> list[Reported]:
    rows = list(_rows(present))
    named = {each["name"] for each in rows}
    rows += [each | {"change": Change.REMOVED} for each in _rows(gone) if each["name"] not in named]
    return sorted(rows, key=lambda each: (each["file"], each["line"]))


def _rows(pieces: Iterable[Piece]) -> Iterator[Reported]:
    """One for each piece, and one for each further theorem inside it."""
    for piece in pieces:
        theorem_id = str(piece.theorem_id) if piece.theorem_id and not piece.is_refused else None
        for name in dict.fromkeys([piece.name, *piece.theorems]):
            change, reason = _outcome(piece, name)
            yield Reported(
                name=name, file=piece.file, line=piece.line, theorem_id=theorem_id, change=change, reason=reason
            )


def _outcome(piece: Piece, name: str) -> tuple[str, str]:
    # Some attributes can only be given in their declaration's file. Nothing can name such a command.
    if piece.is_refused and piece.keyword == "attribute" and not piece.names:
        return Change.KEPT_INSIDE, LEFT_OUT + piece.reason
    if piece.kept_inside:
        return (Change.KEPT_INSIDE, piece.reason) if name in piece.theorems else (piece.change, "")
    return piece.change, piece.reason


def fail(push: Push, rejection: Rejection) -> None:
    jobs.drop(Job.objects.filter(pk__in=push.modules.values("job")))
    push.error_code, push.error_message = rejection.code, rejection.detail
    push.diagnostics = [asdict(each) for each in rejection.diagnostics]
    end(push, [], Push.Status.FAILED)


def end(push: Push, declarations: list[Reported], status: str = Push.Status.DONE) -> None:
    project = push.project
    push.status, push.declarations, push.stage, push.finished_at = status, declarations, "", timezone.now()
    push.save()
    decided = project.pieces.filter(push_id=push.pk)
    # A statement that was replaced counts as refused if its proof was.
    replaced = decided.filter(change__in=[Change.REPLACED, Change.REFUSED], theorem__isnull=False)
    if theorem_ids := list(replaced.values_list("theorem", flat=True)):
        revising.catch_up(project.environment_id, theorem_ids)
    # If somebody has deleted a piece meanwhile, what was refused may only have lacked that one.
    parts = project.builds.filter(key__in=push.modules.values("build_key")).values_list("part_count", flat=True)
    if decided.count() < sum(parts):
        decided.filter(change=Change.REFUSED).update(build_key="")
    # A failed push's builds are kept until the next one ends, which will need most of them.
    kept = PushedModule.objects.filter(push__in=[push.pk, project.last_push_id])
    if kept.filter(push=push).exists():
        project.builds.exclude(key__in=kept.values("build_key")).only("pk").delete()
    following = project.pushes.filter(status=Push.Status.PENDING).order_by("created_at").first()
    if following and not following.job_id:
        starting.start(following)
    waiting.announce(push.pk)
