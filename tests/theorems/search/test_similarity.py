from tests.factories import UserFactory
from tests.queries import count_queries
from tests.theorems.factories import make_environment, make_proof, make_theorem
from theorems.curation import removal, visibility
from theorems.curation.deprecation import set_deprecated
from theorems.curation.editing import edit_theorem
from theorems.models import Module
from theorems.search import similarity


def similar(client, theorem, **query):
    return {
        each["theorem_name"]: each for each in client.get(f"/theorems/{theorem.pk}/similar", query).json()["theorems"]
    }


def test_rare_constants_and_words_count_most(api, user):
    root = make_theorem("sieveBound", constants=["Eq", "Nat.Prime"])
    common = [make_theorem(constants=["Eq"]) for _ in range(5)]
    prime, worded = make_theorem(constants=["Eq", "Nat.Prime"]), make_theorem(title="A sieve")
    make_theorem("sieveBound", constants=["Eq", "Nat.Prime"], environment=make_environment())
    make_theorem(constants=["List"])
    set_deprecated(common[0].creator, common[0], True)
    make_proof(worded)
    found = similar(api(user), root)
    assert list(found)[:2] == [prime.name, worded.name]
    assert set(found) == {each.name for each in (prime, worded, *common[1:])}
    assert found[prime.name]["why"] == {"constants": ["Nat.Prime", "Eq"], "words": [], "neighbour_of": None}
    assert found[worded.name]["why"]["words"] == ["sieve"]
    assert list(similar(api(user), root, status="Proved")) == [worded.name]
    path = f"/theorems/{root.pk}/similar"
    assert count_queries(api(user), f"{path}?limit=1") == count_queries(api(user), path)
    edit_theorem(worded.creator, worded, title="Something else")
    assert worded.name not in similar(api(user), root)


def test_a_match_that_is_deleted_meanwhile_is_left_out(api, user, monkeypatch):
    root, twin = make_theorem(constants=["Rare"]), make_theorem(constants=["Rare"])
    doomed, best = make_theorem(constants=["Rare"], creator=user, private=True), similarity.best

    def best_and_then_deleted(*arguments):
        matches = best(*arguments)
        assert doomed.pk in [each.id for each in matches]
        removal.delete(user, doomed)
        return matches

    monkeypatch.setattr(similarity, "best", best_and_then_deleted)
    assert list(similar(api(user), root)) == [twin.name]


def test_it_widens_by_one_step_and_no_more(api, user):
    root, twin = make_theorem(constants=["Rare"]), make_theorem(constants=["Rare"])
    lemma, deeper, parent = make_theorem(), make_theorem(), make_theorem()
    make_proof(twin, premises=[lemma])
    make_proof(lemma, premises=[deeper])
    make_proof(parent, premises=[root])
    found = {name: each["why"]["neighbour_of"] for name, each in similar(api(user), root).items()}
    assert found == {twin.name: None, lemma.name: str(twin.pk), parent.name: str(root.pk)}


def test_private_work_changes_nobody_else_s_scores_until_it_is_public(api, user):
    root, _ = make_theorem(constants=["A", "B"]), make_theorem(constants=["A"])
    before = similar(api(UserFactory()), root)
    hidden = make_theorem(constants=["A"], creator=user, private=True)
    make_proof(hidden, premises=[root])
    assert similar(api(UserFactory()), root) == before
    assert hidden.name in similar(api(user), root)
    visibility.make_own_public(user, hidden)
    assert hidden.name in similar(api(UserFactory()), root)


def test_a_statement_of_common_constants_still_finds_some(api, user, monkeypatch):
    monkeypatch.setattr(similarity, "MAX_CANDIDATES", 4)
    root, *others = (make_theorem(constants=["Eq", "Nat"]) for _ in range(6))
    assert set() < set(similar(api(user), root)) <= {each.name for each in others}


def test_the_checker_reports_the_constants_that_notation_hides(solver):
    solver.define("notion", "def Notion.size := 1")
    solver.pose("uses", ": Notion.size ∣ 2", preamble="import Definitions.Def_notion")
    assert {"Notion.size", "Dvd.dvd"} < set(Module.objects.get(theorem_name="uses").constants)
