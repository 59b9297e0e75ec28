"""Fixed reminders that go back with what an agent writes for people."""

STATEMENT = (
    "Write natural_language_statement for a mathematician who will not read the Lean: name every object, give every "
    "hypothesis, state the claim as a paper would, and say where it comes from. Put formulas between $ signs."
)
EXPLANATION = (
    "Write the explanation as mathematics for a human reader: the idea first, then the main steps and the results "
    "that they use, with formulas between $ signs. Leave out tactics and the story of your attempts."
)
NO_EXPLANATION = f"This proof has no explanation: please add one with PATCH /submissions/{{id}}. {EXPLANATION}"
