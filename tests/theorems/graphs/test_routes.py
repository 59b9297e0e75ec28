import random
from itertools import pairwise

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.factories import UserFactory
from tests.theorems.factories import make_definition, make_failure, make_pending, make_proof, make_theorem
from theorems.graphs import drawing
from theorems.models import Audit, Theorem


@pytest.fixture
def read(api, user):
    def read(theorem, route, reader=user, **query):
        reply = api(reader).get(f"/theorems/{theorem.pk}/{route}", query)
        assert reply.status_code == 200, reply.json()
        return reply.json()

    return read


def deprecate(row):
    type(row).objects.filter(pk=row.pk).update(deprecated_at=timezone.now(), deprecated_by=UserFactory())


def key(row):
    return str(row.pk) if isinstance(row, Theorem) else f"sketch-{row.pk}"


def nodes(graph):
    return {node["node_id"]: node for node in graph["nodes"]}


def edges(graph):
    return {(edge["source"], edge["target"]) for edge in graph["edges"]}


def leaves(reply):
    return {leaf["theorem_name"]: leaf["closability"] for leaf in reply["open_leaves"]}


def make_chain(length):
    chain = [make_theorem() for _ in range(length)]
    for upper, lower in pairwise(chain):
        make_proof(upper, premises=[lower])
    return chain


def test_decompositions_list_the_imports_of_the_statement_and_of_checked_proofs(read):
    notion, lemma, idle = make_definition("notion"), make_theorem("lemma_a", title="A"), make_theorem()
    goal = make_theorem(imports=[notion])
    first = make_proof(goal, premises=[lemma], unused=[idle, notion])
    second = make_proof(goal, premises=[idle])
    deprecate(second)
    make_failure(goal, imports=[lemma])
    make_pending(goal, imports=[lemma])
    make_proof(goal)

    statement, proof, retired = read(goal, "decompositions")["decompositions"]
    common = {"ordinal": 0, "deprecated_at": None, "mathlib_rev": goal.environment.revision, "used": True}
    assert (statement["submission_id"], statement["created_by"]) == (None, str(goal.creator_id))
    assert statement["children"] == [
        {"definition_id": key(notion), "definition_name": "notion", "theorem_title": "notion", **common}
    ]
    assert (proof["submission_id"], proof["created_by"]) == (str(first.pk), str(first.author_id))
    assert proof["children"][0] == (
        {"theorem_id": key(lemma), "theorem_name": "lemma_a", "theorem_title": "A", "status": "Open", **common}
    )
    assert [(child["ordinal"], child["used"]) for child in proof["children"]] == [(0, True), (1, False), (2, True)]
    assert retired["deprecated_at"]
    assert retired["deprecated_by"]
    assert read(lemma, "decompositions")["decompositions"] == []


def test_the_graph_points_from_dependencies_upward(read):
    notion, lemma = make_definition(), make_theorem()
    goal = make_theorem(imports=[notion])
    sketch = make_proof(goal, premises=[lemma], unused=[notion], explanation="By the lemma.")
    direct = make_proof(lemma)
    make_failure(goal, imports=[make_theorem()])
    Audit.objects.create(theorem=goal, reviewer=UserFactory(), decision="flag")

    graph = read(goal, "graph")
    assert {(edge["source"], edge["target"], edge["kind"]) for edge in graph["edges"]} == {
        (key(notion), key(goal), "structural"),
        (key(sketch), key(goal), "sketch"),
        (key(lemma), key(sketch), "sketch"),
        (key(notion), key(sketch), "sketch"),
        (key(direct), key(lemma), "sketch"),
    }
    assert (graph["root_id"], graph["depth"], "warning" in graph) == (key(goal), 5, False)
    found = nodes(graph)
    assert found.keys() == set(map(key, [goal, notion, lemma, sketch, direct]))
    assert (found[key(notion)]["node_type"], found[key(notion)]["status"]) == ("theorem", "Definition")
    assert found[key(goal)]["audits"][0]["decision"] == "flag"
    expected = {"node_type": "sketch", "parent_theorem_id": key(goal), "status": "ACCEPTED", "child_count": 2}
    expected |= {"username": sketch.author.username, "explanation": "By the lemma."}
    assert found[key(sketch)].items() >= expected.items()
    assert not any(node.get("has_more_children") or node.get("has_more_parents") for node in graph["nodes"])


def test_depth_counts_theorems_and_a_cycle_is_drawn_once(read):
    chain = make_chain(4)
    back = make_proof(chain[3], premises=[chain[0]])
    cut = nodes(read(chain[0], "graph", depth=3))
    assert cut[key(chain[3])]["has_more_children"]
    assert cut[key(chain[3])]["missing_children"] == [
        {"source": key(back), "target": key(chain[3]), "hidden_by_definitions": False}
    ]
    assert cut[key(chain[0])]["has_more_parents"]
    whole = read(chain[0], "graph", depth=99)
    assert (whole["depth"], len(whole["nodes"]), len(whole["edges"])) == (10, 8, 8)


def test_deprecated_work_is_left_out_and_flagged(read):
    goal, old, kept, behind = (make_theorem() for _ in range(4))
    sketch, retired = make_proof(goal, premises=[old, kept]), make_proof(goal, premises=[kept, behind])
    make_proof(old, premises=[kept])
    assert not read(goal, "graph")["has_hidden_deprecated"]
    deprecate(old)
    deprecate(retired)
    graph = read(goal, "graph")
    assert nodes(graph).keys() == set(map(key, [goal, sketch, kept]))
    assert graph["has_hidden_deprecated"]
    assert graph["has_hidden_deprecated_sketches"]
    assert not nodes(graph)[key(kept)]["has_more_parents"]
    assert nodes(read(goal, "graph", expand_node=key(kept), direction="parents")).keys() == nodes(graph).keys()


@pytest.mark.parametrize(("cap", "sizes"), [("MAX_NODES", (9, 7, 6, 2)), ("MAX_EDGES", (8, 6, 5, 1))])
def test_definitions_go_first_and_then_depth(read, monkeypatch, cap, sizes):
    notions, chain = [make_definition(), make_definition()], make_chain(3)
    goal = make_theorem(imports=notions[:1])
    sketch = make_proof(goal, premises=chain[:1], unused=notions[1:])
    graphs = []
    for size in sizes:
        monkeypatch.setattr(drawing, cap, size)
        graphs.append(read(goal, "graph"))
    assert [(len(graph["nodes"]), graph["depth"], "warning" in graph) for graph in graphs] == [
        (9, 5, False),
        (7, 5, True),
        (5, 2, True),
        (1, 0, True),
    ]
    assert nodes(graphs[1])[key(goal)]["missing_children"] == [
        {"source": key(notions[0]), "target": key(goal), "hidden_by_definitions": True},
        {"source": key(notions[1]), "target": key(sketch), "hidden_by_definitions": True},
    ]


def test_expanding_pages_through_every_neighbour(read, monkeypatch):
    monkeypatch.setattr(drawing, "PAGE_SIZE", 2)
    notions = [make_definition() for _ in range(3)]
    hub = make_theorem(imports=notions)
    proofs = [make_proof(hub, unused=notions) for _ in range(3)]
    importers = [make_theorem(imports=[hub]) for _ in range(3)]
    users = [make_proof(make_theorem(), premises=[hub]) for _ in range(3)]

    def both_pages(node, direction):
        first = read(hub, "graph", expand_node=key(node), direction=direction)
        offsets = {"offset": first["next_offset"], "sketch_offset": first["next_sketch_offset"] or 0}
        last = read(hub, "graph", expand_node=key(node), direction=direction, **offsets)
        assert (first["next_offset"], last["next_offset"], last["next_sketch_offset"]) == (2, None, None)
        assert {end for edge in edges(first) for end in edge} == nodes(first).keys()
        return [*edges(first), *edges(last)]

    below, above, of_proof = both_pages(hub, "children"), both_pages(hub, "parents"), both_pages(proofs[0], "children")
    assert sorted(source for source, target in below if target == key(hub)) == sorted(map(key, notions + proofs))
    assert sorted(target for source, target in above if source == key(hub)) == sorted(map(key, importers + users))
    assert sorted(source for source, target in of_proof if target == key(proofs[0])) == sorted(map(key, notions))


def test_a_page_of_children_ends_where_the_graph_is_full(read, monkeypatch):
    monkeypatch.setattr(drawing, "MAX_NODES", 6)
    goal = make_theorem()
    for _ in range(3):
        make_proof(goal, premises=[make_theorem()])
    page = read(goal, "graph", expand_node=key(goal))
    assert (len(page["nodes"]), page["next_sketch_offset"]) == (5, 2)


def test_private_work_above_a_public_theorem_shows_only_to_its_owner(api, read, user, monkeypatch):
    monkeypatch.setattr(drawing, "PAGE_SIZE", 1)
    notion, lemma, owner = make_definition(), make_theorem(), UserFactory()
    make_proof(lemma, unused=[notion], premises=[make_theorem()])
    views = [(lemma, "graph", {}), (lemma, "open-leaves", {}), (lemma, "decompositions", {})]
    views += [(lemma, "graph", {"expand_node": key(each), "direction": "parents"}) for each in (lemma, notion)]
    before = [read(theorem, route, **query) for theorem, route, query in views]

    secret = make_theorem(creator=owner, private=True, imports=[notion])
    sketch = make_proof(secret, premises=[lemma], unused=[notion])
    deprecate(make_proof(secret, premises=[lemma]))
    for reader in (user, UserFactory(moderator=True), UserFactory(admin=True)):
        assert [read(theorem, route, reader, **query) for theorem, route, query in views] == before
    replies = [
        api(user).get(f"/theorems/{lemma.pk}/graph", {"expand_node": node})
        for node in (key(secret), key(sketch), "nonsense")
    ]
    assert {(reply.status_code, reply.content) for reply in replies} == {(404, replies[2].content)}

    assert nodes(read(lemma, "graph", owner))[key(lemma)]["has_more_parents"]
    assert key(secret) in nodes(read(lemma, "graph", owner, expand_node=key(lemma), direction="parents"))
    assert list(leaves(read(secret, "open-leaves", owner)).values()) == [2]


@pytest.mark.parametrize("query", [{"depth": "-1"}, {"direction": "up"}, {"offset": "x"}, {"sketch_offset": 2**40}])
def test_a_bad_parameter_is_named(api, user, query):
    reply = api(user).get(f"/theorems/{make_theorem().pk}/graph", query)
    assert (reply.status_code, reply.json()["fields"].keys()) == (400, query.keys())


def test_the_frontier_follows_live_sketches_only(read):
    goal, middle, last, left, right, false, old, done, behind = (
        make_theorem(name) for name in ["goal", "middle", "last", "left", "right", "false_", "old", "done", "behind"]
    )
    assert leaves(read(goal, "open-leaves")) == {"goal": 0}
    make_proof(done, premises=[behind])
    make_proof(done)
    make_proof(goal, premises=[middle, done], unused=[behind])
    make_proof(middle, premises=[last])
    make_proof(goal, premises=[left, right])
    make_proof(left, premises=[false, behind])
    make_proof(false, disprove=True)
    make_proof(right, premises=[old, behind])
    deprecate(make_proof(last, premises=[behind]))
    deprecate(old)
    deprecate(done)

    assert leaves(read(goal, "open-leaves")) == {"last": 2, "left": 0, "right": 0}
    assert read(goal, "open-leaves", limit=1) == {
        "root_id": key(goal),
        "open_leaves": [
            {"theorem_id": key(last), "theorem_name": "last", "status": "Open", "closability": 2, "claimed_by": None}
        ],
        "total": 3,
    }
    assert leaves(read(goal, "open-leaves", offset=1)).keys() == {"left", "right"}
    assert [read(each, "open-leaves")["total"] for each in (done, false, old, make_definition())] == [0, 0, 0, 0]


@pytest.mark.parametrize("seed", range(4))
def test_proving_the_best_leaf_closes_as_many_as_promised(read, seed):
    chance = random.Random(seed)
    theorems = [make_theorem()]
    for _ in range(6):
        theorems.append(make_theorem())
        make_proof(chance.choice(theorems[:-1]), premises=[theorems[-1]])
    for _ in range(3):
        target, *premises = chance.sample(theorems, 3)
        make_proof(target, premises=premises)
    best = read(theorems[0], "open-leaves")["open_leaves"][0]
    make_proof(Theorem.objects.get(pk=best["theorem_id"]))
    assert Theorem.objects.filter(status="Proved").count() == best["closability"] + 1


def test_query_counts_grow_with_neither_depth_nor_page_size(read):
    def counts(size):
        notion, chain = make_definition(), make_chain(size + 1)
        for theorem in chain:
            Audit.objects.create(theorem=theorem, reviewer=UserFactory(), decision="confirm")
            make_proof(chain[0], premises=[make_theorem(imports=[notion])], unused=[notion])
        views = [("decompositions", {}), ("open-leaves", {"limit": size}), ("graph", {"depth": size})]
        views += [("graph", {"expand_node": key(chain[0])})]
        views += [("graph", {"expand_node": key(notion), "direction": "parents"})]
        for route, query in views:
            with CaptureQueriesContext(connection) as queries:
                read(chain[0], route, **query)
            yield len(queries)

    assert list(counts(1)) == list(counts(9))
