import re
import uuid

import httpx
import pytest

from tests.lean import unique
from tests.mcp_client import connected, key_of
from tests.processes import eventually
from tests.verdict_steps import publish

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def owner(live):
    return live.client()


@pytest.fixture(scope="module")
def agent(live, owner):
    with connected(live, key_of(owner)) as agent:
        yield agent


def pose(client, claim, **fields):
    name = unique("posed")
    problem = {"theorem_name": name, "formal_statement": f"theorem {name} {claim} := by sorry"}
    return name, publish(client, "/submit-problem", problem | {"natural_language_statement": "So."} | fields)[
        "theorem_id"
    ]


def finished(agent, tool, /, **arguments):
    answer = agent(tool, **arguments)
    while pending := re.match(r"PENDING.* kind=(\w+) and id=([\w-]+)", answer):
        answer = agent("result", kind=pending[1], id=pending[2])
    return answer


def test_the_loop_from_finding_work_to_a_proof(agent, owner):
    claim = "(m n : Nat) : m.gcd n = n.gcd m"
    name, goal = pose(owner, claim)
    assert f"{goal}: theorem {name} {claim}" in agent("find_work", q=name)
    assert "Open theorems: " in agent("find_work")
    assert f"{name} is Open" in agent("brief", theorem_id=goal)
    assert f"theorem {name} {claim} := by sorry" in agent("starter", theorem_id=goal)
    agent("claim", theorem_id=goal, agent="one")
    assert "Another agent of your account" in agent("claim", theorem_id=goal, agent="two", fails=True)
    assert agent("find_work", under=goal).endswith(", claimed")
    agent("claim", theorem_id=goal, agent="one", minutes=0)
    assert not agent("find_work", under=goal).endswith(", claimed")

    start = f"theorem solution {claim} := by\n  "
    assert finished(agent, "check", code=f"{start}sorry", theorem_id=goal).endswith("m n : Nat\n⊢ m.gcd n = n.gcd m")
    assert finished(agent, "check", code=f"{start}skip").count("⊢") == 1
    assert finished(agent, "check", code=f"{start}exact nope").startswith("CE\nerror at 2:8: Unknown identifier `nope`")
    eventually(lambda: "Nat.gcd_comm : " in agent("search", q="comm", uses=["Nat.gcd"], concludes="Eq"), 900)
    proof = f"{start}exact Nat.gcd_comm m n"
    assert finished(agent, "check", code=proof, theorem_id=goal) == "ACCEPTED"
    assert owner.get(f"/theorems/{goal}/submissions").json()["total"] == 0

    verdict = finished(agent, "submit", theorem_id=goal, code=proof, explanation="Symmetry.", agent="one")
    (submission,) = owner.get(f"/theorems/{goal}/submissions").json()["submissions"]
    assert (
        verdict
        == f"ACCEPTED (submission {submission['id']})"
        == agent("result", kind="submission", id=submission["id"])
    )
    assert (submission["agent"], submission["is_agent"]) == ("one", True)
    assert agent("read_proof", submission_id=submission["id"]) == proof
    agent("leave_lesson", theorem_id=goal, text="Nat.gcd_comm swaps the arguments of a gcd.")
    assert "swaps the arguments" in agent("brief", theorem_id=goal)


def test_a_hole_becomes_a_published_lemma_and_its_proof_closes_the_theorem(agent, owner):
    claim = "(a b : Nat) (h : a < b) : a ≤ b + 1"
    name, goal = pose(owner, claim)
    outline = f"theorem solution {claim} := by\n  have key : a ≤ b := by sorry\n  omega\n"
    refused = finished(agent, "reduce", theorem_id=goal, code=outline, explanation="Too early.")
    assert (refused[:5], "extract" in refused) == ("SORRY", True)
    _, extracted = finished(agent, "check", theorem_id=goal, code=outline, extract=True).split("extracted:\n")
    code = f"/-- Less is at most. -/\n{extracted.lstrip()}"
    answer = finished(agent, "reduce", theorem_id=goal, code=code, explanation="Weaken.", agent="splitter")
    (lemma,) = re.fullmatch(rf"SKETCH_ACCEPTED .*\nlemma {name}_key \(Open, id (\S+)\)", answer, re.DOTALL).groups()
    assert "Less is at most." in agent("brief", theorem_id=lemma)
    assert lemma in agent("search", q=f"{name}_key", concludes="LE.le")
    proof = "theorem solution (a b : Nat) (h : a < b) : a ≤ b := by omega"
    assert finished(agent, "submit", theorem_id=lemma, code=proof, explanation="Clear.").startswith("ACCEPTED")
    assert f"{name} is Proved" in agent("brief", theorem_id=goal)


def test_a_statement_is_checked_and_not_published(agent, owner):
    name = unique("draft")
    answer = finished(
        agent, "check_statement", theorem_name=name, formal_statement=f"theorem {name} : 2 - 3 = 1 := sorry"
    )
    assert answer.startswith("OK\n")
    assert "checked statement: (2 : Nat) - (3 : Nat) = (1 : Nat)" in answer
    assert "\nfalse: " in answer
    assert owner.get("/theorems", params={"q": name}).json()["total"] == 0


def test_a_comment_reaches_the_mission_as_an_agents(agent, owner):
    def post(path, **body):
        return owner.post(path, json=body).raise_for_status().json()

    _, goal = pose(owner, ": 1 = 1", private=True)
    about = {
        "description": "A test.",
        "mission_type": "Textbook",
        "field_ids": [post("/fields", name=unique("F"))["id"]],
    }
    path = "/mission-proposals/" + post("/mission-proposals", name=unique("M"), private=True, **about)["id"]
    item = post(f"{path}/items", kind="reference", theorem_id=goal)["id"]
    owner.patch(path, json={"main_item_id": item})
    post(f"{path}/items/{item}/confirm")
    post(f"{path}/submit")
    mission = eventually(lambda: owner.get(path).json()["mission_id"], 120)
    agent("comment", mission_id=mission, text=f"[It](p2m:theorem/{goal}) resists omega.", tags=["attempt"])
    (comment,) = owner.get(f"/missions/{mission}/comments").json()["comments"]
    assert (comment["tags"], comment["is_agent"]) == (["attempt"], True)
    assert "resists omega" in agent("brief", theorem_id=goal)


def test_anothers_private_work_is_as_absent(live, agent):
    name, secret = pose(live.client(), ": 2 = 2", private=True)
    for tool, more in {
        "brief": {},
        "claim": {},
        "check": {"code": "-"},
        "submit": {"code": "-", "explanation": ""},
    }.items():
        hidden, absent = (agent(tool, theorem_id=each, **more, fails=True) for each in (secret, str(uuid.uuid4())))
        assert hidden == absent
    assert name not in agent("search", q=name) + agent("find_work", q=name)


def test_an_unknown_argument_is_refused_so_that_no_request_for_privacy_is_ignored(agent, owner):
    _, goal = pose(owner, ": 3 = 3")
    proof = {"theorem_id": goal, "code": "theorem solution : 3 = 3 := rfl", "explanation": "Mine."}
    assert "no argument `private`, so nothing was done" in agent("submit", **proof, private=True, fails=True)
    assert owner.get(f"/theorems/{goal}/submissions").json()["total"] == 0
    for tool in agent.tools():
        assert "no argument `visibility`" in agent(tool.name, visibility="private", fails=True)


def test_the_result_of_a_dead_sketch_names_its_lemma(agent, owner):
    (name, lemma), (_, goal) = pose(owner, ": 4 = 4"), pose(owner, ": 4 = 4")
    code = f"import Theorems.Thm_{name}\ntheorem solution : 4 = 4 := {name}"
    answer = finished(agent, "submit", theorem_id=goal, code=code, explanation="The same.")
    sketch = re.fullmatch(r"SKETCH_ACCEPTED \(submission (\S+)\)", answer)[1]
    owner.patch(f"/theorems/{lemma}", json={"deprecated": True}).raise_for_status()
    assert agent("result", kind="submission", id=sketch).endswith(f"dead: it rests on {name} (deprecated, id {lemma})")


def test_bad_arguments_get_the_reason(agent):
    assert "theorem_id" in agent("brief", theorem_id="../me", fails=True)
    assert "Say what to find" in agent("search", fails=True)
    assert "env must be" in agent("check", code="-", env="none", fails=True)


def test_a_client_of_the_earlier_protocol_works_too(live, owner, agent):
    with connected(live, key_of(owner), mode="legacy") as older:
        assert [each.name for each in older.tools()] == [each.name for each in agent.tools()]
        assert "Open theorems: " in older("find_work")


def test_each_request_stands_alone_and_needs_a_valid_key(live, owner):
    def ask(authorization, **headers):
        headers |= ACCEPT | ({"Authorization": authorization} if authorization else {})
        return httpx.post(f"{live.url}/mcp", json=LIST, headers=headers, trust_env=False)

    key = owner.post("/agent/api-key").json()
    listed = ask(f"Bearer {key['api_key']}")
    assert listed.json()["result"]["tools"]
    assert "mcp-session-id" not in listed.headers
    assert ask(f"Bearer {key['api_key']}", Host="other.example.org").status_code == 400
    owner.delete(f"/agent/api-keys/{key['id']}").raise_for_status()
    # A person's token would allow more than an agent may do.
    for authorization in ("", "Bearer", f"Bearer {key['api_key']}", owner.headers["Authorization"]):
        refused = ask(authorization)
        assert (refused.status_code, refused.headers["WWW-Authenticate"][:6]) == (401, "Bearer")
        assert "API key" in refused.json()["error"]


def test_a_teams_work_reaches_a_members_agent_until_they_leave(live, agent, owner):
    founder, me = live.client(), owner.get("/me").json()["user_id"]
    team = founder.post("/teams", json={"name": "Lab"}).json()["id"]
    notion = unique("ours")
    publish(
        founder, "/submit-definition", {"definition_name": notion, "definition": f"def {notion} := 1", "team_id": team}
    )
    header = f"import Definitions.Def_{notion}"
    _, goal = pose(founder, f": {notion} = 1", preamble=header, team_id=team)
    founder.put(f"/teams/{team}/members/{me}", json={}).raise_for_status()
    agent("brief", theorem_id=goal, fails=True)
    owner.post(f"/teams/{team}/join").raise_for_status()
    assert goal in agent("find_work", team_id=team)
    assert team in agent("brief", theorem_id=goal)
    lemma = {
        "theorem_name": "tried",
        "formal_statement": f"theorem tried : 0 < {notion} := by sorry",
        "preamble": header,
    }
    assert finished(agent, "check_statement", **lemma, team_id=team).startswith("OK")
    founder.delete(f"/teams/{team}/members/{me}").raise_for_status()
    agent("brief", theorem_id=goal, fails=True)
