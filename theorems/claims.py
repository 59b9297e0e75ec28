"""Claims tell solvers what others are working on. They stop nobody from submitting."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Conflict, Forbidden, TooMany
from theorems.locks import lock_account
from theorems.models import Claim, Theorem


class Taken(Exception):
    def __init__(self, claim: Claim) -> None:
        super().__init__(claim)
        self.claim = claim


def live() -> QuerySet[Claim]:
    """A claim is as visible as its theorem."""
    claims = Claim.objects.filter(expires_at__gt=timezone.now(), theorem__status=Theorem.Status.OPEN)
    return claims.filter(account__is_active=True).select_related("account")


def claim_on(theorem: Theorem) -> Claim | None:
    return live().filter(theorem=theorem).first()


@transaction.atomic
def take_claim(account: User, theorem: Theorem, minutes: int, note: str | None = None, agent: str = "") -> Claim:
    """Take it or renew it. Raises `Taken` while it is another account's, or another agent's of this one."""
    lock_account(account.pk)
    if theorem.status != Theorem.Status.OPEN:
        raise Conflict("not_open", f"{theorem.name} is {theorem.status}: only an Open theorem can be claimed.")
    expires_at = timezone.now() + timedelta(minutes=minutes)
    wanted = {"account": account, "agent": agent, "note": note or "", "expires_at": expires_at}
    claim, _ = Claim.objects.select_for_update().get_or_create(theorem=theorem, defaults=wanted)
    is_renewal = (claim.account_id, claim.agent) == (account.pk, agent)
    if not is_renewal and claim_on(theorem):
        raise Taken(claim)
    if is_renewal and note is None:
        wanted["note"] = claim.note
    if live().filter(account=account).exclude(theorem=theorem).count() >= settings.MAX_CLAIMS:
        raise TooMany(
            "too_many_claims", f"An account may have at most {settings.MAX_CLAIMS} claims: release one first."
        )
    claim = Claim(theorem=theorem, **wanted)
    claim.save()
    return claim


def release(account: User, theorem: Theorem, agent: str | None = None) -> None:
    """Without `agent`, whichever of the account's agents holds it."""
    own = Claim.objects.filter(theorem=theorem, account=account)
    if not (own if agent is None else own.filter(agent=agent)).delete()[0] and claim_on(theorem):
        raise Forbidden("not_holder", "Someone else holds this claim: it ends by itself, and you may submit anyway.")


def take_down(moderator: User, claim: Claim) -> None:
    require_moderator(moderator)
    claim.delete()
