import pytest

from discussions import comments
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.theorems.factories import make_proof, make_theorem
from theorems.curation.deprecation import set_deprecated

SENTENCE = "For every natural number there is a prime that is larger than it, so the primes never end."


@pytest.fixture
def euclid(db):
    make_theorem("Knots.trefoil", description="Every trefoil is knotted.")
    return make_theorem("Euclid.more_primes", title="Infinitely many primes", description=SENTENCE)


def found(client, text):
    return list(client.get("/search", {"q": text}).context["results"])


def test_words_names_modules_and_sentences(visit, euclid):
    for text in (
        SENTENCE,
        SENTENCE * 30,
        "I would like the result which says that there are infinitely many prime numbers, larger and larger",
        "infinitely many primes exist",
        "Euclid.more_primes ",
        "`Euclid.more_primes`",
        "Theorems.Thm_Euclid_more_primes",
        "import Theorems.Thm_Euclid_more_primes\r\n",
        "Theorems/Thm_Euclid_more_primes.lean",
        "theorem Euclid.more_primes (n : Nat) : ∃ p, n < p ∧ Nat.Prime p := by sorry",
    ):
        assert found(visit(), text) == [euclid], text
    for text in ("of the and of the and of the and", "zebras gallop over wide savannas", "http://[", "' & | ! :*" * 30):
        assert found(visit(), text) == [], text


def test_an_exact_name_finds_what_is_deprecated_but_nothing_private(visit, euclid):
    set_deprecated(euclid.creator, euclid, True)
    secret = make_theorem("secret", private=True, description=SENTENCE)
    assert found(visit(), euclid.name) == found(visit(), euclid.module_name) == [euclid]
    for text in (secret.name, secret.module_name, SENTENCE):
        assert (found(visit(), text), found(visit(secret.creator), text)) == ([], [secret])


@pytest.mark.parametrize("box", ["/search", "/", "/users"])
def test_an_id_or_an_address_leads_to_its_page(visit, euclid, box):
    proof, mission = make_proof(euclid), make_mission(milestones=[euclid])
    comment = comments.post(mission.captain, mission, "A thought.")
    for text, page in {
        str(comment.pk): comment.get_absolute_url(),
        f" {str(euclid.pk).upper()} ": f"/theorems/{euclid.pk}",
        f"p2m:solution/{proof.pk}": f"/submissions/{proof.pk}",
        f"http://testserver/api/v1/missions/{mission.pk}": f"/missions/{mission.pk}",
        f"http://testserver/missions/{mission.pk}/discussion?page=2#a": f"/missions/{mission.pk}/discussion?page=2#a",
        "http://testserver/campaigns/gaps": "/campaigns/gaps",
        str(mission.milestones.get().pk): f"/missions/{mission.pk}",
        str(proof.author_id): f"/users/{proof.author_id}",
        "http://testserver//example.org/": None,
        "https://example.org/users": None,
        SENTENCE * 30: None,
    }.items():
        reply = visit().get(box, {"q": text})
        assert (reply.status_code, reply.get("Location")) == (302 if page else 200, page), text


def test_a_person_s_name_may_come_with_a_space(visit):
    ada = UserFactory(username="Ada")
    assert list(visit().get("/users", {"q": "Ada "}).context["people"]) == [ada]
