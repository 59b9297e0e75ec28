"""Whether a statement says what its description says: moderators' opinions."""

from prove2me.accounts.models import User
from prove2me.errors import Forbidden, Invalid
from theorems.models import Audit, Theorem


def audit(reviewer: User, theorem: Theorem, decision: str, comment: str = "") -> Audit:
    """`theorem` must hold the words that the reviewer read. Earlier audits stay, the same reviewer's too."""
    if not reviewer.is_moderator:
        raise Forbidden("not_moderator", "Only a moderator may confirm or flag a statement.")
    if decision not in Audit.Decision.values:
        raise Invalid("invalid", f"decision must be one of: {', '.join(Audit.Decision.values)}.")
    read = {"title": theorem.title, "description": theorem.description, "source": theorem.source}
    return Audit.objects.create(theorem=theorem, reviewer=reviewer, decision=decision, comment=comment, **read)
