"""What the two accounts do, in order."""

from collections.abc import Callable

from prove2me.site.demo import primes
from prove2me.site.demo.player import Player


def play(captain: Player, solver: Player, approve: Callable[[str], None]) -> str:
    """Gives the id of the mission, which is complete by then. `approve` is a moderator's step, on a proposal's id."""
    proposal = _propose(captain)
    approve(proposal)
    mission = captain.follow("finds it approved", f"/mission-proposals/{proposal}", "Reviewed")["mission_id"]
    goal = solver.call("GET", f"/missions/{mission}")["main_theorem"]["theorem_id"]
    first, second = solver.call("GET", f"/missions/{mission}/milestones")["milestones"]
    factor = _mend(captain, solver, mission, first["id"], first["theorem"]["id"])
    _prove(captain, solver, mission, goal, factor, second["theorem"]["id"])
    progress = captain.call("GET", f"/missions/{mission}")["progress"]
    captain.show(f"counts {progress['milestones_completed']} of {progress['milestones']} milestones completed")
    return str(mission)


def _propose(captain: Player) -> str:
    field = captain.call("POST", "/fields", {"name": "Number theory"}, tolerate=409)
    pitch = {**primes.MISSION, "field_ids": [field.get("field", field)["id"]]}
    proposal = captain.call("POST", "/mission-proposals", pitch)["id"]
    path = f"/mission-proposals/{proposal}"
    captain.call("POST", f"{path}/items", {"kind": "definition", **primes.DEFINITION})
    for claim in (primes.HASTY, primes.MULTIPLE):
        item = captain.call("POST", f"{path}/items", {"kind": "theorem", **claim.problem})
        texts = {"milestone_title": claim.title, "milestone_description": claim.description}
        captain.call("POST", f"{path}/milestones", {"item_id": item["id"], **texts})
    goal = captain.call("POST", f"{path}/items", {"kind": "theorem", **primes.GOAL.problem})
    for item in captain.call("PATCH", path, {"main_item_id": goal["id"]})["items"]:
        captain.call("POST", f"{path}/items/{item['id']}/confirm", {"version": item["version"]})
    captain.call("POST", f"{path}/submit")
    captain.follow("proposes a mission: a definition, two milestones, a goal", f"{path}?wait=60", "In review")
    return str(proposal)


def _mend(captain: Player, solver: Player, mission: str, milestone: str, hasty: str) -> str:
    """The first milestone is false as stated. Gives the id of the theorem that takes its place."""
    why = "The number 1 has no prime factor."
    disproof = solver.submit(
        "refutes the first milestone", hasty, primes.HASTY_DISPROOF, "ACCEPTED", proof_type="disprove", explanation=why
    )
    text = f"[The first milestone](p2m:theorem/{hasty}) fails at $n = 1$: see [the disproof](p2m:solution/{disproof})."
    finding = solver.comment("reports the counterexample", mission, text, "counterexample")
    captain.follow("reads the hasty lemma", f"/theorems/{hasty}", "Disproved")
    factor = captain.pose(primes.FACTOR)
    change = {"title": primes.FACTOR.title, "milestone_description": primes.FACTOR.description, "theorem_id": factor}
    captain.call("PATCH", f"/milestones/{milestone}", change | {"reason": why})
    text = rf"Thank you. [The new statement](p2m:theorem/{factor}) asks for $n \ge 2$."
    captain.comment("links it to the milestone, and replies", mission, text, "missing_hypothesis", finding)
    return factor


def _prove(captain: Player, solver: Player, mission: str, goal: str, factor: str, multiple: str) -> None:
    why = r"If each of $1, \dots, n$ divides $m$, then no prime factor of $m + 1$ is among them."
    sketch = captain.submit("reduces the goal to both", goal, primes.REDUCTION, "SKETCH_ACCEPTED", explanation=why)
    text = f"By [this reduction](p2m:sketch/{sketch}), the two milestones are all that is left."
    captain.comment("tells the others", mission, text, "strategy")

    solver.submit("guesses that n + 1 is a common multiple", multiple, primes.MULTIPLE_MISTAKE, "CE")
    solver.submit("takes the factorial instead", multiple, primes.MULTIPLE_PROOF, "ACCEPTED", explanation="Take $n!$.")
    captain.follow("reads the goal", f"/theorems/{goal}", "Open")
    why = "A number is prime itself, or has a smaller factor, to which induction applies."
    solver.submit("finds a prime factor by induction", factor, primes.FACTOR_PROOF, "ACCEPTED", explanation=why)

    captain.follow("reads the reduction again", f"/submissions/{sketch}", "ACCEPTED")
    captain.follow("reads the goal", f"/theorems/{goal}", "Proved")
