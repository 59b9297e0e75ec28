import logging
import os
import re
import socket
import subprocess
from dataclasses import fields
from pathlib import Path

import pytest
from django.core import mail

from lean_worker.limits import Limits
from prove2me import configuration
from prove2me import settings as defaults
from prove2me.errors import StartupError
from prove2me.runtime import programs
from tests.factories import PASSWORD
from tests.live import Live
from tests.processes import eventually

PUBLIC = {"PROVE2ME_PUBLIC_URL": "https://proofs.example.org"}


def test_the_deployment_checks_are_clean(tmp_path):
    assert "no issues (0 silenced)" in Live(tmp_path, PUBLIC).run("check", "--deploy").stdout


def test_a_public_server_refuses_the_flawed_starter(tmp_path):
    refusal = Live(tmp_path, PUBLIC).run("up", "--port", 0, check=False, timeout=120)
    assert refusal.returncode == 1
    assert "fixed in Lean 4.33.1" in refusal.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PROVE2ME_REGISTRATION", "close"),
        ("PROVE2ME_LOG_FORMAT", "xml"),
        ("PROVE2ME_RATE_LOGIN_PER_EMAIL", "10"),
        ("PROVE2ME_JUDGE_MEMORY_BYTES", "8G"),
        ("EMAIL_URL", "mail.example.org"),
        ("REDIS_URL", "localhost:6379"),
    ],
)
def test_a_mistyped_setting_is_named(tmp_path, name, value):
    (line,) = Live(tmp_path, {name: value}).run("check", check=False).stderr.splitlines()
    assert line.startswith(name)


def test_a_settings_file_is_read_as_people_write_it(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"PROVE2ME_PORT": "1"})
    lines = [
        "PROVE2ME_A = closed",
        "    PROVE2ME_B=False  # why",
        "export PROVE2ME_C=$abc",
        "PROVE2ME_D=a, b",
        "PROVE2ME_PORT=2",
    ]
    (tmp_path / "file").write_text("\r\n".join(lines), "utf-8-sig")
    env = configuration.Reader(tmp_path / "file")
    assert (env.text("PROVE2ME_A"), env.switch("PROVE2ME_B", default=True)) == ("closed", False)
    assert (env.text("PROVE2ME_C"), env.number("PROVE2ME_PORT")) == ("$abc", 1)
    with pytest.raises(StartupError, match="PROVE2ME_D is no setting"):
        env.require_all_read()
    assert env.items("PROVE2ME_D") == ["a", "b"]
    (tmp_path / "file").write_text("A=1\nPROVE2ME_REGISTRATION closed\n")
    with pytest.raises(StartupError, match="line 2"):
        configuration.Reader(tmp_path / "file")


def test_a_letter_to_the_admins_holds_no_setting_and_no_form(settings, rf):
    settings.ADMINS = [("", "admin@example.org")]
    logging.getLogger("django.request").error("It\nfailed", extra={"request": rf.post("/", {"code": "hushword"})})
    (letter,) = mail.outbox
    assert letter.subject == "[Prove2Me] It failed"
    assert ("hushword" in letter.body, "REDIS_URL" in letter.body) == (False, False)


def test_every_setting_is_documented():
    names = set(re.findall(r'env\.\w+\(\s*"([A-Z2_]+)"', Path(defaults.__file__).read_text()))
    names |= {f"PROVE2ME_RATE_{name.upper()}" for name in defaults.RATE_LIMITS}
    names |= {f"PROVE2ME_JUDGE_{field.name.upper()}" for field in fields(Limits)}
    page = Path(__file__).parents[3] / "docs/settings.md"
    assert names - set(re.findall(r"^\| `(\w+)`", page.read_text(), re.MULTILINE)) == set()


@pytest.mark.parametrize(
    ("policy", "email", "status"),
    [
        ("open", "ada@anywhere.org", 201),
        ("closed", "ada@closed.org", 403),
        ("uni.edu,lab.org", "Ada@LAB.org", 201),
        ("uni.edu,lab.org", "ada@otherlab.org", 403),
        ("uni.edu,lab.org", "ada@lab.org.example.com", 403),
    ],
)
def test_who_may_register(api, settings, policy, email, status):
    settings.REGISTRATION = policy
    assert api().post("/register", {"email": email, "password": PASSWORD}).status_code == status
    assert len(mail.outbox) == (status == 201)


def test_closing_registration_voids_codes_that_are_out(api, settings):
    body = {"email": "ada@example.org", "password": PASSWORD}
    api().post("/register", body)
    code = re.search(r"\b\d{6}\b", mail.outbox[-1].body)[0]
    settings.REGISTRATION = "closed"
    for path in ("/confirm-email", "/resend-confirmation"):
        assert api().post(path, body | {"code": code}).json()["code"] == "registration_closed"


def test_celery_verifies_the_certificate_of_redis(tmp_path):
    tools, key, certificate = programs.services_bin(), tmp_path / "key", tmp_path / "certificate"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()  # noqa: SIM905
    subprocess.run([tools / "openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path / "log"
    config = f"""port 0\nbind 127.0.0.1\ntls-port {port}\ntls-auth-clients no\nsave ""\nlogfile {log}
        tls-key-file {key}\ntls-cert-file {certificate}"""
    (tmp_path / "redis.conf").write_text(config)

    def connect(query):
        code = "from prove2me.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"
        server = Live(tmp_path / "home", {"REDIS_URL": f"rediss://127.0.0.1:{port}/0{query}"})
        return server.run("shell", "--command", code, check=False)

    with subprocess.Popen([tools / "redis-server", tmp_path / "redis.conf"]) as redis:
        try:
            eventually(lambda: log.exists() and "Ready to accept" in log.read_text())
            assert "CERTIFICATE_VERIFY_FAILED" in connect("").stderr
            assert connect(f"?ssl_ca_certs={certificate}").returncode == 0
        finally:
            redis.kill()
