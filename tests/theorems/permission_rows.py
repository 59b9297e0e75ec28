from tests.permissions import LOGGED_IN, MARKER, OWNER_ONLY, PRIVATE, Row, logged_in, private
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem


def build(world):
    """An Open private `theorem`, sketched from the private `lemma` (Proved) and `leaf` (Open) and `public_theorem`."""
    owner = world.owner
    hidden = {"creator": owner, "private": True, "tags": [MARKER, "shared"]}
    hidden |= dict.fromkeys(["title", "description", "source"], f"The {MARKER} claim")
    world.public_definition = make_definition("open_notion", creator=owner, tags=["shared"])
    world.public_theorem = make_theorem("open_claim", creator=owner, tags=["shared"], imports=[world.public_definition])
    world.public_submission = make_failure(world.public_theorem, author=owner)
    world.hide(definition=make_definition(f"{MARKER}_notion", imports=[world.public_definition], **hidden))
    world.hide(
        theorem=make_theorem(f"{MARKER}_claim", imports=[world.definition], **hidden),
        lemma=make_theorem(f"{MARKER}_lemma", imports=[world.definition], **hidden),
        leaf=make_theorem(f"{MARKER}_leaf", **hidden),
    )
    world.hide(
        publication=world.theorem.publication,
        proof=make_proof(world.lemma, explanation=MARKER),
        sketch=make_proof(world.theorem, premises=[world.lemma, world.leaf, world.public_theorem], explanation=MARKER),
        # An attempt at a public theorem that only its import makes private.
        attempt=make_failure(world.public_theorem, author=owner, imports=[world.definition], explanation=MARKER),
    )


PROBLEM = {"theorem_name": "a", "formal_statement": "theorem a : True := by sorry", "natural_language_statement": "A."}

ROWS = [
    Row("GET /environments", LOGGED_IN),
    Row("POST /submit-problem", logged_in(202), PROBLEM),
    Row("POST /submit-definition", logged_in(202), {"definition_name": "a", "definition": "def a := 0"}),
    Row("GET /publish-jobs", LOGGED_IN, reveals=True),
    Row("GET /publish-jobs/{publication.pk}", PRIVATE, reveals=True),
    Row("POST /verify", private(202), lambda world: {"theorem_id": world.theorem.pk, "code": "-- a proof"}),
    Row("GET /verify?submission_id={sketch.pk}", PRIVATE, reveals=True),
    Row("GET /submissions", LOGGED_IN, reveals=True),
    Row("GET /submissions/{sketch.pk}", PRIVATE, reveals=True),
    Row("GET /submissions/{attempt.pk}", PRIVATE, reveals=True),
    Row("PATCH /submissions/{sketch.pk}", PRIVATE, {"explanation": "New."}, reveals=True),
    Row("PATCH /submissions/{public_submission.pk}", OWNER_ONLY, {"explanation": "New."}),
    Row("GET /submissions/{sketch.pk}/solution", PRIVATE, reveals=True),
    Row("GET /submissions/{attempt.pk}/solution", PRIVATE, reveals=True),
    Row("GET /theorems/{theorem.pk}", PRIVATE, reveals=True),
    Row("GET /theorems/{definition.pk}", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}", LOGGED_IN),
    Row("GET /theorems/{theorem.pk}/submissions", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/submissions", LOGGED_IN, reveals=True),
    Row("POST /theorems/{theorem.pk}/make-public", PRIVATE, reveals=True),
    Row("POST /theorems/{public_theorem.pk}/make-public", OWNER_ONLY),
]
