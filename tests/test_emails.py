"""Every email that the server sends, as a real SMTP server on loopback receives it."""

import email
import email.policy
import logging
import re
import socket

import pytest
from aiosmtpd.controller import Controller

from missions.models import Mission
from prove2me import configuration
from prove2me.logs import AdminMail
from tests.factories import PASSWORD, UserFactory
from tests.forms import Form, browser_of
from tests.missions.factories import make_submitted
from tests.processes import eventually


class Inbox(list):
    refusing = False

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.refusing:
            return "554 No."
        self.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"

    def take(self, address):
        """The subject and text of the one email that has come, which must be for this address alone."""
        ((recipients, message),) = self
        self.clear()
        assert recipients == [address] == [message["To"]]
        return message["Subject"].strip().removeprefix("[Prove2Me] "), message.get_content()


@pytest.fixture
def inbox(api, settings, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Inbox(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=60)
    server.start()
    monkeypatch.setenv("EMAIL_URL", f"smtp://127.0.0.1:{port}")
    # Django's default, which its test runner has replaced.
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    for name, value in configuration.Reader(tmp_path / "settings.env").mail("EMAIL_URL").items():
        setattr(settings, name, value)
    yield server.handler
    server.stop()


def test_registering(inbox, api):
    def post(path, address, **body):
        return api().request("POST", path, {"email": address} | body).status_code

    post("/resend-confirmation", "nobody@example.org")
    assert inbox.take("nobody@example.org")[0] == "Nothing to confirm"
    post("/register", "ada@example.org", password=PASSWORD)
    assert inbox.take("ada@example.org")[0] == "Your confirmation code"
    post("/resend-confirmation", "ada@example.org")
    assert (
        post("/confirm-email", "ada@example.org", code=re.search(r"\d{6}", inbox.take("ada@example.org")[1])[0]) == 200
    )
    post("/register", "ada@example.org", password=PASSWORD)
    assert inbox.take("ada@example.org")[0] == "You already have an account"


def test_resetting_a_password(inbox, user, settings):
    client = browser_of()
    Form(client, "/reset-password", "Email").send(email="nobody@example.org")
    assert inbox.take("nobody@example.org")[0] == "No password to reset"
    Form(client, "/reset-password", "Email").double_click(email=user.email)
    link = re.search(rf"{settings.PUBLIC_URL}(/reset-password/\S+)", inbox.take(user.email)[1])[1]
    assert "Your password is changed" in Form(client, link, "New password").double_click(password="a new one").text


def test_a_captain_is_told_of_each_decision(inbox, user, desk, settings, django_capture_on_commit_callbacks):
    def decide(proposal, *decision, **values):
        with django_capture_on_commit_callbacks(execute=True):
            desk.decide(proposal, *decision, **values)

    proposal = make_submitted(user, name="Gödel\nBcc: x@example.org")
    decide(proposal, "request_changes")
    assert not inbox
    decide(proposal, "request_changes", report="Say ∀ n.")
    subject, text = inbox.take(user.email)
    assert subject == "Changes requested: Gödel Bcc: x@example.org"
    assert "Say ∀ n." in text
    assert f"{settings.PUBLIC_URL}/proposals/{proposal.pk}" in text
    decide(make_submitted(user, name="Primes"))
    assert inbox.take(user.email)[0] == "Approved: Primes"


def test_a_refused_email_fails_a_registration_but_not_a_decision(
    inbox, api, desk, caplog, django_capture_on_commit_callbacks
):
    inbox.refusing = True
    reply = api().request("POST", "/register", {"email": "ada@example.org", "password": PASSWORD})
    assert (reply.status_code, reply.json()["code"]) == (503, "mail_failed")
    with django_capture_on_commit_callbacks(execute=True):
        assert desk.decide(make_submitted(UserFactory())).status_code == 302
    assert not Mission.objects.get().is_private
    assert caplog.text.count("Could not send") == 2


def test_the_operator_is_told_of_an_error(inbox, settings):
    settings.ADMINS = [("root@example.org", "root@example.org")]
    AdminMail().handle(logging.makeLogRecord({"msg": "The disk is on fire", "levelname": "ERROR", "name": "test"}))
    eventually(lambda: inbox, 30)
    assert "The disk is on fire" in inbox.take("root@example.org")[1]
