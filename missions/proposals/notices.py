"""The email that tells a captain of a moderator's decision."""

from contextlib import suppress

from django.conf import settings
from django.db.models import Q

from missions.models import Proposal, Review
from prove2me.accounts import mail
from prove2me.errors import Unavailable
from prove2me.teams.models import Member


def send_decision(review: Review) -> None:
    """The decision stands even if the email cannot be sent. That is logged, and the proposal's page has the same."""
    # A header is one line.
    name = " ".join(review.name.split())
    if review.decision == Review.Decision.APPROVE:
        subject, news = f"Approved: {name}", f"A moderator approved “{name}”. The mission is now public."
    else:
        subject, news = f"Changes requested: {name}", f"A moderator sent “{name}” back. Fix it, then submit it again."
    report = f"The moderator's report:\n\n{review.report}" if review.report else ""
    page = f"{settings.PUBLIC_URL}/proposals/{review.proposal_id}"
    for email in _recipients(review.proposal):
        with suppress(Unavailable):
            mail.send(email, subject, "\n\n".join(filter(None, [news, report, page])) + "\n")


def _recipients(proposal: Proposal) -> list[str]:
    """For a team, also its owners, one of whom asked for the release. Never someone who has left it."""
    if not proposal.team:
        return [proposal.owner.email]
    told = proposal.team.members.filter(Q(role=Member.Role.OWNER) | Q(user=proposal.owner_id), joined=True)
    return list(told.values_list("user__email", flat=True))
