import pytest
from django.db import connection

from tests.factories import UserFactory
from tests.queries import count_queries
from tests.theorems.factories import default_environment, make_definition, make_environment, make_proof, make_theorem
from theorems.curation import deprecation, editing, visibility, votes
from theorems.models import SearchEntry, Term, Theorem

COMPACT = {"theorem_id", "theorem_name", "theorem_title", "status", "preamble", "formal_statement"}
COMPACT_DEFINITION = {"definition_id", "definition_name", "definition_title", "definition"}
METADATA = {"natural_language_statement", "source", "tags", "vote_count", "visibility", "team_id", "mathlib_rev"}
METADATA |= {"env_display_name", "created_by", "created_by_username", "created_at", "deprecated_at", "outdated"}


@pytest.fixture
def client(api, user):
    default_environment()
    return api(user)


def names(client, q="", **query):
    reply = client.get("/theorems", {"q": q, **query}).json()
    assert reply["total"] == len(reply["theorems"])
    return [row["theorem_name"] for row in reply["theorems"]]


def tag_counts(client, **query):
    return [(tag["name"], tag["count"]) for tag in client.get("/tags", query).json()["tags"]]


def test_words_match_in_any_order_case_and_accents_whole_or_in_part(client):
    make_theorem("Nat.exists_primeFactor_le", title="Erdős's well-known bound", tags=["Number Theory"])
    make_theorem("other", title="Bound on π")
    for q in [
        "bound erdos",
        "ERDÖS",
        "Erdo\u030bs\u2019s",
        "factor prime",
        "primefactor",
        "PrimeFactor",
        "Nat.exists_primeFactor_le",
        "xist acto",
        "known-well",
        "theory nat le",
        "  erdos  ",
    ]:
        assert names(client, q) == ["Nat.exists_primeFactor_le"], q
    assert names(client, "erdos other") == []
    assert names(client, "Π bound") == ["other"]


def test_an_acronym_ends_where_a_word_starts(client):
    make_theorem("GCDMonoid.dvd_of_long_enough")
    make_theorem("monoidal_gcds")
    assert names(client, "monoid gcd") == ["GCDMonoid.dvd_of_long_enough", "monoidal_gcds"]


def test_a_misspelt_word_of_four_letters_matches_its_nearest_spellings(client):
    make_theorem("ring_inequality", title="Pythagoras")
    for q in ["rign", "rung", "inequalty", "ineqaulity", "inequallity", "pithagorus", "pythagorsa rnig"]:
        assert names(client, q) == ["ring_inequality"], q
    for q in ["rng", "rxxg", "topology"]:
        assert names(client, q) == [], q


def test_a_known_word_is_not_corrected(client):
    make_theorem("prime")
    make_theorem("price")
    assert names(client, "prime") == ["prime"]
    assert set(names(client, "prite")) == {"prime", "price"}


def test_closer_matches_come_first_and_descriptions_last(client):
    ranked = [
        make_theorem("exact", title="Prime gap", description="", tags=[]),
        make_theorem("a", title="Gap, prime"),
        make_theorem("whole", title="A gap after a prime"),
        make_theorem("b", title="Primes' gaps"),
        make_theorem("c", description="The gaps between primes."),
    ]
    make_theorem("gap_only", description="About primes.")
    assert names(client, "prime gap") == [each.name for each in ranked]


def test_a_word_in_part_comes_before_a_corrected_one(client):
    make_theorem("the_longer_subring")
    make_theorem("bring", description="")
    make_theorem("told", description="An ubring.")
    assert names(client, "ubring") == ["the_longer_subring", "bring", "told"]


def test_a_query_with_no_run_of_three_matches_the_start_of_the_title(client):
    make_theorem("first", title="É2 is irrational")
    make_theorem("e2", title="About e2")
    make_theorem("percent", title="%_ of all")
    assert names(client, "e2") == names(client, "e2 is") == ["first"]
    assert names(client, "%_") == ["percent"]
    assert names(client, "_") == []


@pytest.mark.parametrize("q", ["the", "abc' | !(:* &", "\\\\ \\%abc", "\u0301", "素数定理", "x" * 160, "aBcDeFgH"])
def test_any_text_is_a_query(client, q):
    make_theorem("claim")
    assert names(client, q) == []


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"q": "x" * 161}, "160"),
        ({"q": "a b c d e f g h i"}, "8 words"),
        ({"q": ["a b c d e f g h i", "fine"]}, "8 words"),
        ({"q": ["word"] * 11}, "10"),
        ({"sort": "best"}, "relevance, newest, votes"),
        ({"view": "tiny"}, "full, compact"),
        ({"status": "Solved"}, "Open, Proved, Disproved, Definition"),
        ({"env": "nowhere"}, "mathlib_rev"),
        ({"limit": "0"}, "limit"),
    ],
)
def test_a_bad_parameter_is_refused_with_its_cause(client, query, cause):
    reply = client.get("/theorems", query)
    assert (reply.status_code, cause in reply.json()["error"]) == (400, True)


def test_filters(client):
    proved = make_theorem("A.proved", tags=["algebra", "Number Theory"])
    make_proof(proved)
    make_theorem("still_open", tags=["algebra"])
    elsewhere = make_theorem("elsewhere", environment=make_environment())
    retired = make_theorem("retired")
    deprecation.set_deprecated(retired.creator, retired, True)

    assert names(client) == ["still_open", "A.proved"]
    assert names(client, status="Proved") == names(client, tags="algebra, Number Theory") == ["A.proved"]
    assert names(client, "open", tags="algebra") == ["still_open"]
    assert names(client, tags="!!") == names(client, "retired") == []
    assert names(client, env=elsewhere.environment.revision) == ["elsewhere"]
    assert names(client, env="all", include_deprecated="true") == ["retired", "elsewhere", "still_open", "A.proved"]
    assert names(client, module=proved.module_name) == names(client, "open", theorem_name="A.proved") == ["A.proved"]
    assert names(client, theorem_name="A_proved") == ["A.proved"]
    assert names(client, theorem_name="a_proved") == names(client, theorem_name="a.proved") == []
    assert "colour" in client.get("/theorems?colour=red&limit=1&q=a").json()["warning"].partition(".")[0]


def test_sorts_and_pages_with_exact_totals(client, user):
    _, voted, _ = (make_theorem(name) for name in ["sum", "sum_of_many_more", "sum_more"])
    votes.cast(user, "theorem", voted.pk, 1)
    assert names(client, "sum") == ["sum", "sum_more", "sum_of_many_more"]
    assert names(client) == names(client, "sum", sort="newest") == ["sum_more", "sum_of_many_more", "sum"]
    assert names(client, sort="votes") == names(client, "sum", sort="votes") == ["sum_of_many_more", "sum_more", "sum"]
    for q in ["", "sum"]:
        pages = [client.get("/theorems", {"q": q, "limit": 2, "offset": at}).json() for at in (0, 2, 4)]
        assert [page["total"] for page in pages] == [3, 3, 3]
        assert [row["theorem_name"] for page in pages for row in page["theorems"]] == names(client, q)


def test_views_and_definitions(client):
    make_theorem("square_claim")
    definition = make_definition("square", title="Square")

    def only(path):
        (row,) = client.get(path).json()[path[1:].partition("?")[0]]
        return row

    assert only("/theorems?q=square").keys() == COMPACT | METADATA
    assert only("/theorems?view=compact").keys() == COMPACT
    assert only("/definitions?q=sqaure").keys() == COMPACT_DEFINITION | METADATA
    assert only("/definitions?view=compact&definition_name=square&q=other") == {
        "definition_id": str(definition.pk),
        "definition_name": "square",
        "definition_title": "Square",
        "definition": "def square := 0",
    }
    older = only("/theorems?status=Definition")
    assert older.keys() == COMPACT | METADATA | {"definition"}
    assert (older["theorem_name"], older["formal_statement"], older["definition"]) == ("square", "", "def square := 0")


def test_a_batch_answers_in_order_and_gives_each_row_once(client, user):
    both, ring = str(make_theorem("ring_field").pk), str(make_theorem("ring").pk)
    reply = client.get("/theorems", {"q": ["field", "nothing", "ring"]}).json()
    assert reply["searches"] == [
        {"q": "field", "total": 1, "ids": [both]},
        {"q": "nothing", "total": 0, "ids": []},
        {"q": "ring", "total": 2, "ids": [ring, both]},
    ]
    assert [row["theorem_id"] for row in reply["theorems"]] == [both, ring]
    assert reply["theorems"][0].keys() == COMPACT
    assert client.get("/theorems?q=ring&q=field&view=full").json()["theorems"][0].keys() == COMPACT | METADATA


def test_page_sizes_and_a_number_of_queries_that_does_not_follow_them(client):
    for _ in range(51):
        make_theorem(tags=["many"])
    assert len(client.get("/theorems").json()["theorems"]) == 50
    assert len(client.get("/theorems?limit=999").json()["theorems"]) == 51
    for limit, size in [("", 10), ("999", 50)]:
        first, _ = client.get(f"/theorems?q=claim&q=many&limit={limit}").json()["searches"]
        assert (first["total"], len(first["ids"])) == (51, size)
    for query in ["", "q=cliam", "tags=many", "q=claim&q=many&view=full"]:
        assert len({count_queries(client, f"/theorems?{query}&limit={limit}") for limit in (1, 50)}) == 1


def test_tags_are_counted_most_used_first(client, user):
    make_theorem(tags=["Number Theory", "algebra"])
    make_definition(tags=["number-theory", "n_1!"], environment=make_environment())
    retired = make_theorem(tags=["algebra", "gone"])
    deprecation.set_deprecated(retired.creator, retired, True)
    assert tag_counts(client) == [("number-theory", 2), ("algebra", 1), ("n_1", 1)]
    assert tag_counts(client, q="Number T") == tag_counts(client, limit=1) == [("number-theory", 2)]
    assert tag_counts(client, q="n_") == [("n_1", 1)]


def test_private_words_change_nothing_for_others(api, client, user):
    """A private word could stop a correction by being known, or displace one by being nearer."""
    make_theorem("lattice_polynomial", tags=["shared"])
    others = [api(UserFactory()), api(UserFactory(moderator=True)), api(UserFactory(admin=True))]
    queries = ["latice", "polinomiel", "secret", "se", "sekret", "whisper"]

    def seen_by(reader):
        return [names(reader, q) for q in queries], names(reader, tags="covert"), tag_counts(reader)

    before = seen_by(others[0])
    assert before[0] == [["lattice_polynomial"]] * 2 + [[]] * 4
    hidden = {"creator": user, "private": True, "description": "Whispers.", "tags": ["shared", "covert"]}
    secret = make_theorem("secret_latice_polinomial", **hidden)

    assert [seen_by(each) for each in others] == [before] * 3
    owners = ([[secret.name]] * 6, [secret.name], [("shared", 2), ("covert", 1)])
    assert seen_by(client) == owners
    visibility.make_public(user, [secret])
    assert seen_by(others[0]) == owners


def test_lists_and_single_objects_agree_on_visibility(api, user):
    stranger = UserFactory()
    made = {
        path: [make(creator=creator, private=private) for creator in (user, stranger) for private in (False, True)]
        for path, make in [("theorems", make_theorem), ("definitions", make_definition)]
    }
    for reader in [user, stranger, UserFactory(moderator=True), UserFactory(admin=True)]:
        client = api(reader)
        for path, rows in made.items():
            readable = {str(row.pk) for row in rows if client.get(f"/{path}/{row.pk}").status_code == 200}
            assert readable == {str(row.pk) for row in rows if not row.is_private or row.creator == reader}
            for q in ["", rows[0].name[:5], rows[0].name[:2]]:
                listed = client.get(f"/{path}", {"q": q}).json()
                assert ({row[f"{path[:-1]}_id"] for row in listed[path]}, listed["total"]) == (readable, len(readable))


def test_the_index_follows_every_change(client, user):
    theorem = make_theorem("claim", creator=user, private=True, title="Before", description="Apples.", tags=["old"])
    kept, doomed = make_theorem("claim_kept", tags=["new"]), make_theorem("claim_doomed", tags=["new", "lost"])
    editing.edit_theorem(user, theorem, title="After", description="Pears.", tags=["new"])
    visibility.make_public(user, [theorem])
    make_proof(theorem)
    for flag in (True, False):
        deprecation.set_deprecated(kept.creator, kept, flag)
    doomed.publications.get().delete()
    doomed.delete()

    assert names(client, "after", status="Proved") == names(client, "pear") == ["claim"]
    assert names(client, "before") == names(client, "apple") == names(client, "doomed") == []
    terms = {(term.text, term.is_tag, term.private_to): term.uses for term in Term.objects.all()}
    words = {("claim", False, None): 2, ("after", False, None): 1, ("kept", False, None): 1, ("new", False, None): 2}
    assert terms == words | {("new", True, None): 2}


def test_the_longest_texts_fit_the_index(client, user):
    theorem = make_theorem(creator=user)
    wide = "".join(chr(0x20000 + 37 * n) for n in range(200))
    body = {"theorem_title": wide, "tags": [wide[at : at + 100] for at in range(50)]}
    body["natural_language_statement"] = ("\ufdfa" * 3000 + " ".join(f"w{n}" for n in range(9000)))[:50_000]
    assert client.patch(f"/theorems/{theorem.pk}", body).status_code == 200
    assert names(client, wide[20:30]) == names(client, "w7000") == [theorem.name]
    assert SearchEntry.objects.count() == Theorem.objects.count()


def test_every_way_to_match_has_an_index(client, django_assert_max_num_queries):
    make_theorem("lattice")
    with django_assert_max_num_queries(100) as captured:
        names(client, "latice")
    (search,) = [each["sql"] for each in captured if "OVER ()" in each["sql"]]
    with connection.cursor() as cursor:
        # On a table this small, any other way would be cheaper.
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; DROP INDEX entry_total, entry_newest_by_status")
        cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(f"EXPLAIN {search}")
        plan = str(cursor.fetchall())
    assert "entry_label" in plan
    assert "entry_stems" in plan
