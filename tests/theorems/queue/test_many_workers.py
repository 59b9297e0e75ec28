import shutil
from contextlib import closing

import pytest

from lean_worker.errors import ServiceFault, SetupError
from lean_worker.judge import Judge
from lean_worker.module_cache import ModuleCache
from prove2me import redis
from tests.lean import Solver
from tests.lean_worker.conftest import Shelf
from tests.theorems.factories import default_environment, make_environment, make_pending, make_theorem
from theorems.environments import judges, registry, toolchains
from theorems.models import CompiledModule
from theorems.queue import jobs, presence, sweeper, worker

PROOF = "import Definitions.Def_shared\ntheorem solution : shared = 1 := rfl"


@pytest.fixture
def other_judge(judge, tmp_path):
    """As on another host: it shares nothing but the database."""
    with closing(Judge(judge.installation, judge.limits, tmp_path)) as other:
        yield other


def test_a_module_is_built_once_for_all_hosts(solver, starter, other_judge, tmp_path, monkeypatch):
    solver.define("shared", "def shared := 1")
    problem = solver.pose("sharedIsOne", ": shared = 1", preamble="import Definitions.Def_shared")
    remote = Solver(solver.client, lambda: worker.drain(starter.pk, other_judge))
    rebuild, rebuilt = other_judge._rebuild, []
    monkeypatch.setattr(other_judge, "_rebuild", lambda *arguments: rebuilt.append(1) or rebuild(*arguments))
    assert (remote.prove(problem, PROOF)["status"], len(rebuilt)) == ("ACCEPTED", 0)

    CompiledModule.objects.update(lean_commit="another Lean")
    for attempt in ("rebuilds", "finds that build"):
        shutil.rmtree(tmp_path / "modules")
        assert (remote.prove(problem, f"{PROOF} -- {attempt}")["status"], len(rebuilt)) == ("ACCEPTED", 1)


def test_files_deleted_under_a_running_job_are_not_the_proof_s_fault(other_judge, tmp_path, monkeypatch):
    shelf = Shelf(other_judge)
    shelf.define("shared", "def shared := 1")
    shelf.pose("sharedIsOne", ": shared = 1", "import Definitions.Def_shared")
    link = other_judge.cache.link

    def link_then_delete(modules, folder):
        links = link(modules, folder)
        shutil.rmtree(folder)
        return links

    monkeypatch.setattr(other_judge.cache, "link", link_then_delete)
    with pytest.raises(ServiceFault, match="unreadable"):
        shelf.prove("sharedIsOne", PROOF)


def test_a_cache_entry_that_has_lost_a_file_counts_as_lost(tmp_path):
    cache = ModuleCache(tmp_path)
    cache.store("key", {"Module.olean": b"a", "Module.olean.private": b"b"})
    assert "key" in cache
    next(tmp_path.rglob("*.private")).unlink()
    assert "key" not in cache


def test_work_without_a_worker_waits_and_says_so(api, user):
    client, theorem = api(user), make_theorem()
    queued = client.post("/verify", {"theorem_id": theorem.pk, "code": PROOF}).json()
    definition = client.post("/submit-definition", {"definition_name": "a", "definition": "def a := 0"}).json()
    paths = [f"/verify?submission_id={queued['submission_id']}", f"/publish-jobs/{definition['job_id']}"]

    def workers():
        return client.get("/environments").json()["environments"][0]["workers"]

    for reply in [queued, definition, *(client.get(path).json() for path in paths)]:
        assert reply["status"] == "PENDING"
        assert reply["warning"].startswith("No worker")
    with presence.announced(theorem.environment_id):
        assert workers() == 1
        assert not any("warning" in client.get(path).json() for path in paths)
    assert workers() == 0


def test_a_worker_that_has_died_stops_counting(db):
    environment = default_environment()
    with presence.announced(environment.pk):
        presence.workers().update(expires_at="2000-01-01T00:00Z")
        assert presence.warning(environment.pk)


def test_wake_ups_do_not_pile_up(db):
    submission = make_pending(make_theorem())
    queue = jobs.queue_name(submission.theorem.environment_id)
    redis.client().delete(queue)
    for _ in range(3):
        sweeper.sweep()
    assert redis.client().llen(queue) == 1


def test_a_host_serves_without_an_environment_s_files_and_takes_it_on_when_they_come(starter, installation, caplog):
    commit = installation.toolchain.commit
    remote = make_environment(library_name="tiny", toolchain_path="/on/another/host", lean_commit=commit)
    registry.prepare("127.0.0.1")
    assert "lacks the library" in caplog.text
    judges.library_folder(remote).mkdir(parents=True)
    with pytest.raises(SetupError, match="lacks the toolchain"):
        judges.installation(remote)
    assert registry.revisions() == [starter.revision]
    toolchains.adopt(installation.toolchain)
    assert judges.installation(remote).toolchain == installation.toolchain
    assert remote.revision in registry.revisions()
