import io
import json
import stat
import uuid
import zipfile
from contextlib import closing

import psycopg
import pytest
from django.conf import settings
from PIL import Image

from prove2me import home
from tests.lean import unique
from tests.live import Live
from tests.verdict_steps import finished, perform, publish


def refusal(server, *arguments):
    result = server.run(*arguments, check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.fixture(scope="module")
def original(live, tmp_path_factory):
    """A backup made beside a running server, and what that server answered."""
    client, name, ids = live.client(), unique("kept"), {}
    header = f"import Definitions.Def_{name}\n"
    publish(client, "/submit-definition", {"definition_name": name, "definition": f"def {name} := 1"})
    perform(
        client, {"problem": f"{name}1", "statement": f"theorem {name}1 : {name} = 1 := sorry", "preamble": header}, ids
    )
    theorem_id = ids[f"{name}1"]
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    avatar = client.post("/me/avatar", files={"file": picture.getvalue()}).json()["avatar_url"].partition("/api/v1")[2]
    failed = perform(client, {"prove": f"{name}1", "code": "theorem solution : α := sorry"}, ids)
    paths = ["/me", avatar, f"/theorems/{theorem_id}", f"/submissions/{failed['id']}", f"/theorems?q={name}"]
    answers = {path: client.get(path).raise_for_status().content.replace(live.url.encode(), b"") for path in paths}
    check = f"/checks/{client.post('/check', json={'code': '#eval 1'}).raise_for_status().json()['id']}"
    answers[check] = client.get(f"/checks/{uuid.uuid4()}").content  # a backup holds no checks
    file = tmp_path_factory.mktemp("backups") / "backup.zip"
    live.run("backup", file)
    proof = {"theorem_id": theorem_id, "code": f"{header}theorem solution : {name} = 1 := rfl"}
    return file, client.headers, answers, proof


def test_a_restored_backup_answers_the_same_and_goes_on_judging(original, tmp_path):
    file, headers, answers, proof = original
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    copy = Live(tmp_path)
    copy.run("restore", file)
    copy.start("--workers", "1")
    try:
        client = copy.anonymous()
        client.headers = headers
        assert {path: client.get(path).content.replace(copy.url.encode(), b"") for path in answers} == answers
        queued = client.post("/verify", json=proof).json()
        assert finished(client, f"/submissions/{queued['submission_id']}?wait=60")["status"] == "ACCEPTED"
        assert "already running" in refusal(copy, "restore", file)
    finally:
        copy.stop()


@pytest.fixture
def elsewhere(services, tmp_path):
    """A data folder whose PostgreSQL and Redis are not its own, and a connection to its empty database."""
    name, sockets = unique("restored"), home.socket_folder(settings.DATA_DIR)

    def connect(database):
        return closing(psycopg.connect(host=str(sockets), user="prove2me", dbname=database, autocommit=True))

    with connect("postgres") as admin:
        admin.execute(f"CREATE DATABASE {name}")
        (tmp_path / "home").mkdir(0o700)
        lines = f"  DATABASE_URL = postgres://prove2me@/{name}?host={sockets}\nREDIS_URL={settings.REDIS_URL}\n"
        (tmp_path / "home/settings.env").write_text(f"{lines}PROVE2ME_REGISTRATION=closed\n")
        with connect(name) as database:
            yield Live(tmp_path / "home"), database


def rewritten(file, destination, **changes):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(destination, "w") as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name.partition(".")[0], lambda same: same)(old.read(name)))
    return destination


def test_an_external_database_is_filled_wholly_or_not_at_all_and_never_twice(original, elsewhere, tmp_path):
    (server, database), file = elsewhere, original[0]
    newer = json.dumps({"format": 1, "migrations": [["theorems", "9999_future"]]})
    assert "newer" in refusal(server, "restore", rewritten(file, tmp_path / "newer", manifest=lambda _: newer))
    own_key = (server.home / "secret-key").read_text()
    assert "pg_restore" in refusal(server, "restore", rewritten(file, tmp_path / "cut", database=lambda d: d[:-500]))
    assert (server.home / "secret-key").read_bytes() == zipfile.ZipFile(file).read("secret-key")
    assert [each.read_text() for each in server.home.glob("secret-key.before-*")] == [own_key]
    (tmp_path / "half").write_bytes(file.read_bytes()[:5000])
    assert "damaged" in refusal(server, "restore", tmp_path / "half")
    assert "is empty" in refusal(server, "backup", tmp_path / "nothing.zip")

    server.run("restore", file)
    assert "overwrites nothing" in refusal(server, "restore", file)
    assert "overwrites nothing" in refusal(server, "backup", file)

    # The way back, with one library that travels along and one that this host never had.
    for revision in ("a" * 40, "b" * 40):
        database.execute(
            "INSERT INTO theorems_environment SELECT (jsonb_populate_record(old, jsonb_build_object("
            "'id', ascii(%(rev)s), 'revision', %(rev)s::text, 'library_name', 'tiny', 'is_default', false))).* "
            "FROM theorems_environment old ORDER BY id LIMIT 1",
            {"rev": revision},
        )
    (commit,) = database.execute("SELECT lean_commit FROM theorems_environment").fetchone()
    library = f"libraries/{'a' * 40}/{commit[:12]}/Tiny.olean"
    (server.home / library).parent.mkdir(parents=True)
    (server.home / library).write_bytes(b"compiled")
    server.run("backup", tmp_path / "again.zip", "--with-libraries")
    remarks = Live(tmp_path / "third").run("restore", tmp_path / "again.zip").stdout
    assert ("a" * 40 in remarks, "b" * 40 in remarks) == (False, True)
    assert (tmp_path / "third" / library).read_bytes() == b"compiled"
    assert (tmp_path / "third/settings.env").read_text() == "PROVE2ME_REGISTRATION=closed\n"
