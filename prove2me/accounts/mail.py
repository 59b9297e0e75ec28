"""Emails about accounts. Each request sends exactly one, so its duration says nothing about the address."""

import logging

from django.conf import settings
from django.core.mail import send_mail

from prove2me.errors import Unavailable

logger = logging.getLogger(__name__)


def send_code(email: str, code: str) -> None:
    _send(email, "Your confirmation code", f"Your confirmation code is {code}. It lasts an hour.")


def send_already_registered(email: str) -> None:
    _send(email, "You already have an account", "This address already has a confirmed account: log in with it.")


def send_not_registered(email: str) -> None:
    _send(email, "Nothing to confirm", "A code was requested, but this address is not registered: register first.")


def send_reset_link(email: str, link: str) -> None:
    _send(email, "Reset your password", f"Choose a new password here. The link works once, within an hour.\n\n{link}")


def send_nothing_to_reset(email: str) -> None:
    _send(email, "No password to reset", "A new password was requested, but this address has no active account.")


def _send(email: str, subject: str, text: str) -> None:
    send(email, subject, f"{text}\n\nIf you did not ask {settings.PUBLIC_URL} for this, ignore it.\n")


def send(email: str, subject: str, body: str) -> None:
    try:
        send_mail(settings.EMAIL_SUBJECT_PREFIX + subject, body, None, [email])
    except OSError as error:
        logger.warning("Could not send mail; check EMAIL_URL: %s", error)
        raise Unavailable(
            "mail_failed", "The server could not send mail: check the address, or try again later."
        ) from error
