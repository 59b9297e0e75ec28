import io
import os
import re
import subprocess
import zipfile
from urllib.parse import urljoin

import httpx
import pytest
import yaml
from django.test import Client
from django.urls import get_resolver

from prove2me.site.skills import serving
from tests.test_permissions import API, routes
from tests.theorems.factories import default_environment

EXAMPLE = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [
    name for name, path in serving.files().items() if "references" in name and EXAMPLE.search(path.read_text())
]


@pytest.fixture
def documents(db):
    default_environment()
    archive = zipfile.ZipFile(io.BytesIO(Client().get("/skill/skills.zip").content))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def address_of(name):
    return f"/skill/{name.removeprefix('prove2me/')}"


@pytest.mark.parametrize("skill", ["prove2me", "solve-maths"])
def test_an_entry_page_is_short_and_in_the_agent_skills_format(documents, skill):
    nothing, matter, body = documents[f"{skill}/SKILL.md"].split("---\n", 2)
    fields = yaml.safe_load(matter)
    assert (nothing, fields["name"]) == ("", skill)
    assert fields.keys() <= {"name", "description", "compatibility", "metadata"}
    assert 0 < len(fields["description"]) <= 1024
    assert len(body.splitlines()) < 120


def test_it_tells_of_this_server(db, settings):
    settings.PUBLIC_URL, settings.API_VERSION, settings.MAX_CLAIMS = "https://maths.example.org", "0.13.99", 4321
    revision = default_environment().revision
    entry = Client().get("/skill/SKILL.md").text
    assert all(fact in entry for fact in ("P2M=https://maths.example.org/api/v1\n", "0.13.99", revision))
    assert "| claims | 4321 |" in Client().get("/skill/references/conventions.md").text
    assert [Client().get(f"/skill/{name}").status_code for name in ("../serving.py", "references", "x%00")] == [404] * 3


def test_each_file_is_served_and_linked_and_each_link_leads_somewhere(documents, settings):
    linked = {"/skill/SKILL.md"}
    for name, text in documents.items():
        assert Client().get(address_of(name)).text == text
        if name.endswith(".md"):
            links = re.findall(r"\]\(([^)#]+)", text)
            linked |= {urljoin(address_of(name), link.removeprefix(settings.PUBLIC_URL)) for link in links}
    assert set(map(address_of, documents)) <= linked
    assert {Client().get(path).status_code for path in linked if path.startswith("/")} == {200}


def test_every_route_is_in_it_and_no_other(documents):
    def plain(route):
        return re.sub(r"<[^>]+>|{[^}]+}", "_", route)

    served = {f"{method} /{plain(route).removeprefix(API)}" for method, route in routes(get_resolver().url_patterns)}
    named = re.findall(r"`((?:GET|POST|PUT|PATCH|DELETE) /[^`?]*)", "".join(documents.values()))
    assert set(map(plain, named)) == served


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_run_and_print_what_they_say(live, tmp_path, name):
    pages = [httpx.get(live.url + address_of(each), trust_env=False).text for each in ("SKILL.md", name)]
    script = "".join(EXAMPLE.findall("".join(pages)))
    key = live.client().post("/agent/api-key").json()["api_key"]
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "P2M_KEY": key, "LC_ALL": "C.UTF-8"}
    shell = ["bash", "-euo", "pipefail", "-O", "inherit_errexit", "-c", script]
    done = subprocess.run(shell, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    promised = re.findall(r"^# prints: (.*)", script, re.MULTILINE)
    assert re.search(".*".join(map(re.escape, promised)), done.stdout, re.DOTALL), done.stdout
