import os

import pytest

from prove2me import configuration
from prove2me.errors import StartupError

CLOSED = "PROVE2ME_REGISTRATION=closed\n"


@pytest.fixture
def registration(tmp_path, monkeypatch):
    def read(content=b"", **environment):
        monkeypatch.setattr(os, "environ", environment)
        (tmp_path / "settings.env").write_bytes(content)
        env = configuration.Reader(tmp_path / "settings.env")
        value = env.text("PROVE2ME_REGISTRATION", "open")
        env.text("PROVE2ME_HOST"), env.text("PROVE2ME_PORT"), env.text("DATABASE_URL")
        env.require_all_read()
        return value

    return read


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Prove2Me_REGISTRATION", "Prove2Me_REGISTRATION"),
        ("prove2me_registration", "prove2me_registration"),
        ("PROVE2ME-REGISTRATION", "PROVE2ME-REGISTRATION"),
        ("PROOF2ME_REGISTRATION", "PROOF2ME_REGISTRATION"),
        ("PROVE2ME_REGISTRATON", "PROVE2ME_REGISTRATON"),
        ("\ufeffPROVE2ME_REGISTRATION", r"\ufeffPROVE2ME_REGISTRATION"),
        ("\u0420ROVE2ME_REGISTRATION", r"\u0420ROVE2ME_REGISTRATION"),
    ],
)
def test_a_near_miss_is_refused_by_name_in_the_file_and_in_the_environment(registration, name, shown):
    for source in ({"content": f"PROVE2ME_PORT=1\n{name}=closed\n".encode()}, {name: "closed"}):
        with pytest.raises(StartupError) as refusal:
            registration(**source)
        assert str(refusal.value).startswith(shown)
        assert str(refusal.value).endswith("did you mean PROVE2ME_REGISTRATION?")


@pytest.mark.parametrize("name", ["REGISTRATION", "DATABASE_URI", "PROVE2ME_HOME", "COLOUR"])
def test_the_file_holds_only_settings_but_the_environment_is_shared(registration, name):
    assert registration(CLOSED.encode(), **{name: "x"}) == "closed"
    with pytest.raises(StartupError, match=f"^{name} is no setting"):
        registration(f"{name}=x".encode())


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 1), ("utf-32-be", 1)])
def test_a_file_that_is_not_utf8_is_refused(registration, encoding, line):
    with pytest.raises(StartupError, match=f"not UTF-8 text, at line {line}"):
        registration(f"{CLOSED}# Zoë\n".encode(encoding))


@pytest.mark.parametrize(
    ("address", "port", "encryption"),
    [
        ("smtps://mx:465", 465, "EMAIL_USE_SSL"),
        ("smtps://mx", 465, "EMAIL_USE_SSL"),
        ("smtp+tls://mx:465", 465, "EMAIL_USE_SSL"),
        ("smtps://mx:587", 587, "EMAIL_USE_TLS"),
    ],
)
def test_port_465_gets_tls_from_the_start(tmp_path, monkeypatch, address, port, encryption):
    monkeypatch.setattr(os, "environ", {"MAIL": address})
    mail = configuration.Reader(tmp_path / "settings.env").mail("MAIL")
    assert (mail["EMAIL_PORT"], [name for name in mail if "_USE_" in name]) == (port, [encryption])


def test_addresses_of_the_database_and_the_mail_server(tmp_path, monkeypatch):
    addresses = {"DB": "postgres://me:a%2Fb+c@d@[::1]:6543/proofs?sslmode=require", "MAIL": "smtp+tls://a%40b:p@mx:587"}
    monkeypatch.setattr(os, "environ", addresses)
    env = configuration.Reader(tmp_path / "settings.env")
    place = {"NAME": "proofs", "HOST": "::1", "PORT": 6543}
    assert env.database("DB") == place | {"USER": "me", "PASSWORD": "a/b+c@d", "OPTIONS": {"sslmode": "require"}}
    account = {"EMAIL_HOST_USER": "a@b", "EMAIL_HOST_PASSWORD": "p"}
    assert env.mail("MAIL") == account | {"EMAIL_HOST": "mx", "EMAIL_PORT": 587, "EMAIL_USE_TLS": True}
    for address in ("mysql://me:hush@host/db", "postgres://me:hush/up@host/db", "smtp://me:hush@mx?email_use_tls=1"):
        addresses["BAD"] = address
        for read in (env.database, env.mail):
            with pytest.raises(StartupError, match=r"^BAD must be an address like") as refusal:
                read("BAD")
            assert "hush" not in str(refusal.value)
