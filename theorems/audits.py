"""Whether a statement says what its description says: moderators' opinions, and independent read-backs."""

from prove2me.accounts.models import User
from prove2me.errors import Conflict, Forbidden, Invalid
from theorems.models import Audit, Theorem


def audit(reviewer: User, theorem: Theorem, decision: str, comment: str = "") -> Audit:
    """Earlier audits stay, the same reviewer's too."""
    if not reviewer.is_moderator:
        raise Forbidden("not_moderator", "Only a moderator may confirm or flag a statement.")
    if decision not in Audit.Decision.values:
        raise Invalid("invalid", f"decision must be one of: {', '.join(Audit.Decision.values)}.")
    return Audit.objects.create(theorem=theorem, reviewer=reviewer, decision=decision, comment=comment)


def record_readback(theorem: Theorem, readback: str, model: str) -> None:
    """What `model` took the Lean text to say. That text never changes, so the first read-back stays for good."""
    if not (readback.strip() and model.strip()):
        raise Invalid("invalid", "A read-back needs both its text and the name of the model that wrote it.")
    if not Theorem.objects.filter(pk=theorem.pk, readback="").update(readback=readback, readback_model=model):
        raise Conflict("readback_exists", f"{theorem.name} has a read-back already: add an audit instead.")
    theorem.readback, theorem.readback_model = readback, model
