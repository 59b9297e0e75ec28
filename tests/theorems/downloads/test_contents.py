"""What goes into a download. Nothing here runs Lean."""

import json
import re
import sys
import tomllib

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.theorems.downloads.projects import download
from tests.theorems.factories import make_definition, make_environment, make_failure, make_proof, make_theorem
from theorems.downloads import contents, project
from theorems.models import Submission


def steps(files):
    return re.findall(r'" (?:dis)?proves "(.*?)"', files["Certificate.lean"])


def chain(length):
    top = make_theorem()
    make_proof(top)
    for _ in range(length - 1):
        below, top = top, make_theorem(creator=top.creator)
        make_proof(top, premises=[below], author=top.creator)
    return top


def test_a_workspace_holds_the_statement_with_all_that_it_imports_and_no_proof(api, user):
    fact = chain(1)
    middle = make_definition("middle", imports=[fact])
    theorem = make_theorem("A.goal", imports=[middle], description="In words.")
    make_proof(theorem)
    make_theorem("unrelated")
    files = download(api(user), theorem.pk, "workspace")
    assert {path for path in files if path.endswith(".lean")} == {
        f"Theorems/Thm_{fact.name}.lean",
        "Definitions/Def_middle.lean",
        "Theorems/Thm_A_goal.lean",
        "Solutions/Sol_A_goal.lean",
    }
    assert files["Theorems/Thm_A_goal.lean"] == theorem.module.text
    assert files["lean-toolchain"] == "leanprover/lean4:v4.33.1\n"
    assert files["description.md"] == "In words."
    assert str(theorem.pk) in files["README.md"]


def test_a_download_is_a_zip_that_is_the_same_every_time(api, user):
    path = f"/theorems/{chain(2).pk}/certificate"
    first, second = api(user).get(path), api(user).get(path, headers={"Accept": "application/zip"})
    assert first["Content-Type"] == "application/zip"
    assert re.fullmatch(r'attachment; filename="certificate-\w{8}\.zip"', first["Content-Disposition"])
    assert first.content == second.content


def test_of_a_cycle_only_the_proofs_that_lead_out_are_taken(api, user):
    egg, hen, idle = make_theorem("egg"), make_theorem("hen"), make_theorem("idle")
    make_proof(egg, premises=[hen])
    make_failure(hen)
    from_egg = make_proof(hen, premises=[egg], unused=[idle])
    direct = make_proof(egg)
    files = download(api(user), hen.pk, "certificate")
    assert steps(files) == ["egg", "hen"]
    assert [files[f"Solution/Sol_{name}.lean"] for name in ("egg", "hen")] == [direct.source, from_egg.source]
    assert "Theorems/Thm_idle.lean" in files
    credit = [(each["id"], each["author"]) for each in json.loads(files["solutions.json"])]
    assert credit == [(str(each.pk), each.author.username) for each in (direct, from_egg)]


def test_a_reviewer_chooses_the_proof_and_the_readme_names_it(api, user):
    theorem, lemma = make_theorem("goal"), chain(1)
    first, second = make_proof(theorem), make_proof(theorem, premises=[lemma])
    assert str(first.pk) in download(api(user), theorem.pk, "certificate")["README.md"]
    files = download(api(user), theorem.pk, f"certificate?submission_id={second.pk}")
    assert str(second.pk) in files["README.md"]
    assert steps(files) == [lemma.name, "goal"]
    assert json.loads(files["solutions.json"])[-1]["id"] == str(second.pk)


def test_a_choice_that_cannot_be_certified_is_refused_and_not_replaced(api, user):
    theorem, corollary = chain(1), make_theorem()
    hidden = make_proof(theorem)
    Submission.objects.filter(pk=hidden.pk).update(is_private=True)
    choices = {
        "wrong_theorem": make_proof(corollary, premises=[theorem]),
        "circular_proof": make_proof(theorem, premises=[corollary]),
        "not_accepted": make_proof(theorem, premises=[make_theorem()]),
        "not_found": hidden,
    }
    for code, chosen in choices.items():
        assert api(user).get(f"/theorems/{theorem.pk}/certificate?submission_id={chosen.pk}").json()["code"] == code


def test_the_challenge_is_the_statement_with_the_proved_theorems_that_it_imports(api, user):
    imported, used = chain(1), chain(1)
    theorem = make_theorem("A.goal", imports=[make_definition("middle", imports=[imported])])
    make_proof(theorem, premises=[imported, used])
    files = download(api(user), theorem.pk, "certificate")
    assert files["Challenge.lean"] == "import Theorems.Thm_A_goal\n"
    assert json.loads(files["comparator.json"])["theorem_names"] == [imported.name, "A.goal"]


def test_a_longer_chain_takes_no_more_queries_and_no_deeper_stack(api, user):
    def effort(theorem):
        depths = [0]

        def track(frame, event, arg):
            depths.append(depths[-1] + {"call": 1, "return": -1}.get(event, 0))

        with CaptureQueriesContext(connection) as queries:
            sys.setprofile(track)
            try:
                proofs = contents.whole_proof(user, theorem).proofs
            finally:
                sys.setprofile(None)
        return len(proofs), len(queries), max(depths)

    short, long = effort(chain(2)), effort(chain(12))
    assert (short[0], long[0]) == (2, 12)
    assert long[1] == short[1]
    assert long[2] <= short[2]


@pytest.mark.parametrize(
    ("kind", "limit", "fits", "too_small"),
    [("certificate", "MAX_FILES", 6, 5), ("certificate", "MAX_FILES", 6, 2), ("workspace", "MAX_MEBIBYTES", 1, 0)],
)
def test_past_a_limit_the_refusal_names_it(api, user, monkeypatch, kind, limit, fits, too_small):
    path = f"/theorems/{chain(3).pk}/{kind}"
    monkeypatch.setattr(contents, limit, fits)
    assert api(user).get(path).status_code == 200
    monkeypatch.setattr(contents, limit, too_small)
    reply = api(user).get(path)
    assert (reply.status_code, reply.json()["code"]) == (413, "download_too_large")
    assert f"at most {too_small} " in reply.json()["error"]


def test_an_open_theorem_has_no_certificate_and_a_definition_no_download(api, user):
    sketched, definition = make_theorem(), make_definition()
    make_proof(sketched, premises=[make_theorem()])
    paths = [f"{sketched.pk}/certificate", f"{definition.pk}/certificate", f"{definition.pk}/workspace"]
    replies = [api(user).get(f"/theorems/{path}") for path in paths]
    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [
        (409, "not_settled"),
        (400, "not_a_theorem"),
        (400, "not_a_theorem"),
    ]


def test_a_proof_that_the_reader_may_not_see_never_leaves(api, user):
    top = chain(2)
    Submission.objects.exclude(theorem=top).update(is_private=True)
    reply = api(user).get(f"/theorems/{top.pk}/certificate")
    assert (reply.status_code, reply.json()["code"]) == (409, "incomplete")


@pytest.mark.parametrize(
    ("library", "where"),
    [("mathlib", {"git": project.MATHLIB, "rev": "abc1234"}), ('odd"\n[[x]] $y', {"path": "library"})],
)
def test_the_library_is_pinned(api, user, library, where):
    environment = make_environment(library_name=library, revision="abc1234", roots=["Init", "Lib.«1st-part»"])
    theorem = make_theorem(environment=environment)
    make_proof(theorem)
    files = download(api(user), theorem.pk, "certificate")
    assert tomllib.loads(files["lakefile.toml"])["require"] == [{"name": library, **where}]
    assert "abc1234" in files["lakefile.toml"] + files["README.md"]
    assert files["Certificate.lean"].startswith("import Init\nimport Lib.«1st-part»\n")


def test_quoted_text_cannot_leave_its_comment():
    text = "a -/\n#exit\r#exit\r\n$steps\u2028#exit"
    assert project.prefixed("-- ", text) == "-- a -/\n-- #exit\n-- #exit\n-- $steps\n-- #exit"
