import io
import re

import pytest
from django.core import mail
from django.core.management import CommandError, call_command
from django.utils import timezone

from prove2me.accounts.models import Registration, User
from tests.factories import PASSWORD

EMAIL = "ada@example.org"


@pytest.fixture
def client(api):
    return api()


def register(client, password=PASSWORD, email=EMAIL, **more):
    return client.post("/register", {"email": email, "password": password, **more})


def newest_code():
    return re.search(r"\b\d{6}\b", mail.outbox[-1].body)[0]


def confirm(client, code, **more):
    return client.post("/confirm-email", {"email": EMAIL, "code": code, **more})


def can_log_in(client, password, email=EMAIL):
    return client.post("/login", {"email": email, "password": password}).status_code == 200


def test_an_account_works_once_confirmed_and_in_any_case(client):
    assert register(client, email="Ada@Example.org", country="UK", is_superuser=True).status_code == 201
    assert not can_log_in(client, PASSWORD)
    code = newest_code()
    assert confirm(client, code).status_code == 200
    assert can_log_in(client, PASSWORD, "ADA@example.org")
    user = User.objects.get()
    assert re.fullmatch(r"intro_user\d{4}", user.username)
    assert (user.country, user.is_admin) == ("UK", False)
    assert confirm(client, code).status_code == 400


@pytest.mark.parametrize(
    ("field", "value"),
    [("email", "ada"), ("password", "short"), ("username", "a"), ("username", "a\nb"), ("age_group", "5")],
)
def test_bad_values_are_named(client, field, value):
    assert list(register(client, **{field: value}).json()["fields"]) == [field]


@pytest.mark.parametrize("path", ["/register", "/resend-confirmation", "/confirm-email", "/login"])
def test_replies_do_not_tell_known_addresses_from_others(client, user, path):
    register(client)
    seen = set()
    for email in (user.email, EMAIL, "nobody@example.org"):
        mail.outbox.clear()
        reply = client.post(path, {"email": email, "password": "a guess", "code": "x"})
        seen.add((reply.status_code, reply.content, len(mail.outbox)))
    assert len(seen) == 1


def test_registering_a_known_address_changes_nothing(client, user):
    register(client, "an intruder", user.email)
    assert "already" in mail.outbox[-1].subject
    assert not Registration.objects.exists()
    assert can_log_in(client, PASSWORD, user.email)


@pytest.mark.parametrize("passwords", [(PASSWORD, "an intruder"), ("an intruder", PASSWORD)])
def test_a_stranger_who_registers_the_same_address_does_not_get_the_account(client, passwords):
    for password in passwords:
        register(client, password)
    assert confirm(client, newest_code()).json()["code"] == "password_needed"
    assert confirm(client, newest_code(), password=PASSWORD).status_code == 200
    assert can_log_in(client, PASSWORD)
    assert not can_log_in(client, "an intruder")


def test_only_the_newest_code_works(client, monkeypatch):
    codes = iter([111111, 222222, 333333, 1234])
    monkeypatch.setattr("secrets.randbelow", lambda bound: next(codes))
    register(client)
    register(client)
    client.post("/resend-confirmation", {"email": EMAIL})
    assert [confirm(client, code).status_code for code in ("111111", "222222", "333333")] == [400, 400, 200]


def test_a_code_expires(client):
    register(client)
    Registration.objects.update(code_expires_at=timezone.now())
    assert confirm(client, newest_code()).json()["code"] == "invalid_code"


def test_wrong_tries_void_a_code_until_another_is_sent(client):
    register(client)
    for _ in range(5):
        confirm(client, "wrong")
    assert confirm(client, newest_code()).status_code == 400
    client.post("/resend-confirmation", {"email": EMAIL})
    assert confirm(client, newest_code()).status_code == 200


def test_resending_is_once_a_minute(client):
    first, second = (client.post("/resend-confirmation", {"email": EMAIL}) for _ in range(2))
    assert (first.status_code, second.status_code) == (200, 429)
    assert 0 < int(second["Retry-After"]) <= 60


def test_one_client_cannot_mail_many_addresses(client, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"mail_per_client": "2/3600"}
    assert [register(client, email=f"a{n}@example.org").status_code for n in range(3)] == [201, 201, 429]


def test_a_mail_failure_is_reported(client, monkeypatch):
    def refuse(*arguments):
        raise ConnectionRefusedError

    monkeypatch.setattr("prove2me.accounts.mail.send_mail", refuse)
    assert register(client).json()["code"] == "mail_failed"


@pytest.mark.parametrize(
    ("flags", "roles"), [([], (False, False)), (["--moderator"], (True, False)), (["--admin"], (True, True))]
)
def test_createuser_makes_a_confirmed_account(client, flags, roles):
    register(client, "an intruder")
    call_command("createuser", EMAIL, "--password", PASSWORD, *flags)
    user = User.objects.get()
    assert (user.is_moderator, user.is_admin) == roles
    assert can_log_in(client, PASSWORD)
    assert confirm(client, newest_code()).status_code == 400


def test_createuser_explains_a_refusal(user):
    with pytest.raises(CommandError, match="already has an account"):
        call_command("createuser", user.email.upper(), "--password", PASSWORD)
    with pytest.raises(CommandError, match="at least 6"):
        call_command("createuser", EMAIL, "--password", "x")


@pytest.mark.parametrize(("order", "username"), [("os", "Ada"), ("oso", "Ada"), ("so", "intro_"), ("s", "intro_")])
def test_nothing_of_a_stranger_s_registration_is_kept(client, order, username):
    bodies = {"o": {"username": "Ada"}, "s": {"password": "an intruder", "username": "Fool", "country": "Nowhere"}}
    for who in order:
        register(client, **bodies[who])
    assert confirm(client, newest_code(), password=PASSWORD).status_code == 200
    user = User.objects.get()
    assert (user.username[:6], user.country) == (username, "")


def test_a_common_password_is_refused_wherever_one_is_set(client, user):
    register(client)
    refused = [register(client, "Password1"), confirm(client, newest_code(), password="qwerty123")]
    assert [(each.status_code, list(each.json()["fields"])) for each in refused] == [(400, ["password"])] * 2
    with pytest.raises(CommandError, match="commonest"):
        call_command("createuser", EMAIL, "--password", "letmein")
    client.django.post("/reset-password", {"email": user.email})
    link = re.search(r"/reset-password/\S+", mail.outbox[-1].body)[0]
    assert "commonest" in client.django.post(link, {"password": "123456"}).text
    assert can_log_in(client, PASSWORD, user.email)


def test_createuser_reads_a_piped_password(client, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
    call_command("createuser", EMAIL)
    assert can_log_in(client, PASSWORD)


def test_createuser_asks_twice_at_a_terminal(client, monkeypatch):
    typed = iter([PASSWORD, "a typo", PASSWORD, PASSWORD])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("prove2me.accounts.management.commands.createuser.getpass", lambda prompt: next(typed))
    with pytest.raises(CommandError, match="differ"):
        call_command("createuser", EMAIL)
    call_command("createuser", EMAIL)
    assert can_log_in(client, PASSWORD)
