"""The email that tells a captain of a moderator's decision."""

from contextlib import suppress

from django.conf import settings

from missions.models import Review
from prove2me.accounts import mail
from prove2me.errors import Unavailable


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
    with suppress(Unavailable):
        mail.send(review.proposal.owner.email, subject, "\n\n".join(filter(None, [news, report, page])) + "\n")
