"""What the two accounts do, in order."""

from prove2me.site.demo import primes
from prove2me.site.demo.player import Player


def play(captain: Player, solver: Player) -> str:
    """Gives the id of the goal, which is Proved by then."""
    captain.define("Prime numbers", primes.DEFINITION)
    goal = captain.pose(primes.GOAL)

    hasty = captain.pose(primes.HASTY)
    why = "The number 1 has no prime factor."
    solver.submit("refutes it at 1", hasty, primes.HASTY_DISPROOF, "ACCEPTED", proof_type="disprove", explanation=why)
    captain.follow("reads the hasty lemma", f"/theorems/{hasty}", "Disproved")

    factor, multiple = captain.pose(primes.FACTOR), captain.pose(primes.MULTIPLE)
    why = r"If each of $1, \dots, n$ divides $m$, then no prime factor of $m + 1$ is among them."
    sketch = captain.submit("reduces the goal to both", goal, primes.REDUCTION, "SKETCH_ACCEPTED", explanation=why)

    solver.submit("guesses that n + 1 is a common multiple", multiple, primes.MULTIPLE_MISTAKE, "CE")
    solver.submit("takes the factorial instead", multiple, primes.MULTIPLE_PROOF, "ACCEPTED", explanation="Take $n!$.")
    captain.follow("reads the goal", f"/theorems/{goal}", "Open")
    why = "A number is prime itself, or has a smaller factor, to which induction applies."
    solver.submit("finds a prime factor by induction", factor, primes.FACTOR_PROOF, "ACCEPTED", explanation=why)

    captain.follow("reads the reduction again", f"/submissions/{sketch}", "ACCEPTED")
    captain.follow("reads the goal", f"/theorems/{goal}", "Proved")
    return goal
