import hashlib
import subprocess

import pytest

from tests.lean import Solver


class Puller:
    """Proves a pushed project's theorems through the API, and pulls."""

    def __init__(self, push, client, folder):
        self.push, self.client, self.folder, self.solver = push, client, folder, Solver(client, push.work)

    def starter(self, name):
        return self.client.get(f"/theorems/{self.push.theorem(name).pk}/starter").json()["code"]

    def submit(self, name, code, status="ACCEPTED", **fields):
        verdict = self.solver.prove({"theorem_id": str(self.push.theorem(name).pk)}, code, **fields)
        assert verdict["status"] == status, verdict["error_message"]

    def prove(self, name, tactics, before=""):
        """From its starter, with `before` above the theorem."""
        head, keyword, rest = self.starter(name).replace("sorry", tactics).partition("theorem ")
        self.submit(name, head + before + keyword + rest)

    def ask(self):
        return self.client.get(f"/projects/{self.push.project.pk}/patch").json()

    def __call__(self):
        """Gives each changed file's text by its name, once git has made the same of the patch."""
        self.ask()
        self.push.work()
        self.last = reply = self.ask()
        assert reply["status"] == "DONE", reply["error_message"]
        self.filled = [each["name"] for each in reply["filled"]]
        self.unfit = {each["name"]: each["reason"] for each in reply["unfit"]}
        self.files = {each.path: bytes(each.content) for each in self.push.last.files.all()}
        for each in reply["files"]:
            assert hashlib.sha256(self.files[each["path"]]).hexdigest() == each["sha256"]
            (self.folder / each["path"]).parent.mkdir(exist_ok=True)
            (self.folder / each["path"]).write_bytes(self.files[each["path"]])
        if reply["files"]:
            subprocess.run(["git", "apply", "-"], input=reply["patch"].encode(), cwd=self.folder, check=True)
        for each in reply["files"]:
            self.files[each["path"]] = (self.folder / each["path"]).read_bytes()
            assert self.files[each["path"]] == each["text"].encode()
        return {each["path"].removeprefix("Demo/").removesuffix(".lean"): each["text"] for each in reply["files"]}

    def push_back(self):
        """Gives the changes."""
        return self.push(files=self.files)


@pytest.fixture
def pull(push, api, user, tmp_path):
    return Puller(push, api(user), tmp_path)
