import gzip
from pathlib import Path

import pytest
from django.utils import timezone

from lean_worker import exports
from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_environment, make_theorem
from theorems.declarations import index_file, libraries, signatures
from theorems.declarations.queries import Query
from theorems.models import Theorem


def names(client, **query):
    return [each["name"] for each in client.get("/declarations", query).json()["declarations"]]


def published(*arguments, **fields):
    theorem = make_theorem(*arguments, **fields)
    signatures.index(Theorem.objects.all())
    return theorem


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"q": "gcd"}, ["Nat.gcd_comm", "Nat.gcd_dvd_left", "Nat.gcd_eq_left", "Nat.gcd", "lcm"]),
        ({"q": "Nat.gcd", "limit": 2}, ["Nat.gcd", "Nat.gcd_comm"]),
        ({"q": "COMM gcd"}, ["Nat.gcd_comm"]),
        ({"q": "common divisors"}, ["Nat.gcd"]),
        ({"q": "power two α₁"}, ["isPowerOfTwo_α₁"]),
        ({"q": '"gcd* OR NOT:'}, []),
        ({"uses": "Nat.gcd, Dvd.dvd"}, ["Nat.gcd_dvd_left", "Nat.gcd_eq_left"]),
        ({"uses": "nat"}, ["lcm"]),
        ({"uses": 'Nat"'}, []),
        ({"uses": "Dvd.dvd", "concludes": "Eq"}, ["Nat.gcd_eq_left"]),
        ({"q": "Nat.gcd", "concludes": "Dvd.dvd"}, ["Nat.gcd_dvd_left"]),
        ({"q": "gcd", "source": "platform"}, []),
    ],
)
def test_the_library(api, user, small_library, query, expected):
    assert names(api(user), **query) == expected


def test_pages_over_both_sources_give_each_result_once(api, user, small_library):
    client = api(user)
    published("my_gcd_fact")
    published("other", description="It is about the gcd.")
    whole = names(client, q="gcd")
    assert (whole[0], whole[-1], len(whole)) == ("my_gcd_fact", "other", 7)
    pages = [client.get("/declarations", {"q": "gcd", "limit": 2, "offset": n}).json() for n in range(0, 8, 2)]
    assert [each["name"] for page in pages for each in page["declarations"]] == whole
    assert [page["has_more"] for page in pages] == [True, True, True, False]
    assert "other" not in names(client, q="gcd", source="library")


def test_only_current_work_that_the_reader_may_see(api, user, small_library):
    own = published("rare_own", creator=user, private=True)
    published("rare_secret", private=True)
    published("rare_elsewhere", environment=make_environment())
    Theorem.objects.filter(pk=published("rare_old").pk).update(deprecated_at=timezone.now())
    (found,) = api(user).get("/declarations?q=rare").json()["declarations"]
    assert (found["theorem_id"], found["status"], found["module"]) == (str(own.pk), "Open", "Theorems.Thm_rare_own")
    assert names(api(UserFactory(admin=True)), q="rare") == []


@pytest.mark.parametrize("query", ["", "q=+", "q=%2B", "uses=,", "q=a&source=mathlib", "q=a&offset=1001", "q=a&env=no"])
def test_bad_questions_are_refused(api, user, small_library, query):
    assert api(user).get(f"/declarations?{query}").status_code == 400


def test_it_says_when_the_library_is_not_indexed_yet(api, user, cache):
    published("early_bird")
    reply = api(user).get("/declarations?q=bird").json()
    assert (len(reply["declarations"]), "still being indexed" in reply["warning"]) == (1, True)
    assert "warning" not in api(user).get("/declarations?q=bird&source=platform").json()


def test_a_host_without_the_library_gets_the_index_from_the_database(api, user, small_library):
    (part,) = libraries.parts(default_environment())
    assert libraries.share(default_environment()) == [part]
    part.packed.write_bytes(gzip.compress(part.path.read_bytes()))
    assert libraries.share(default_environment()) == []
    part.path.unlink()
    part.packed.unlink()
    assert names(api(user), q="lcm") == ["lcm"]


def test_a_stored_export_is_read():
    export = Path(__file__).parents[2].joinpath("lean_worker/export-1.txt").read_bytes()
    assert {"P", "P.p", "P.recOn"} <= set(exports.summarise(export, lambda name: True).names)
    assert exports.summarise(export, "P.p".__eq__) == exports.Summary(["P.p"], {"P"}, {"P"})
    assert exports.summarise(export, "P.recOn".__eq__) == exports.Summary(["P.recOn"], {"P", "P.p"}, set())


def test_no_letter_breaks_a_query(small_library):
    (path,) = libraries.files(default_environment())
    letters = [f"a{letter}b" for letter in map(chr, range(0x3400)) if letter.isalnum()]
    for start in range(0, len(letters), 40):
        assert not list(index_file.search(path, Query(" ".join(letters[start : start + 40])), 1))
