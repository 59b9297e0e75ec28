from tests.permissions import LOGGED_IN, MARKER, OWNER_ONLY, PRIVATE, Row, logged_in, private
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem
from theorems import claims
from theorems.curation import bookmarks, votes
from theorems.declarations import signatures
from theorems.models import Theorem
from theorems.workbench import checking, reducing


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
        publication=world.theorem.publications.get(),
        proof=make_proof(world.lemma, explanation=MARKER),
        sketch=make_proof(world.theorem, premises=[world.lemma, world.leaf, world.public_theorem], explanation=MARKER),
    )
    # An attempt at a public theorem that only its import makes private.
    world.keep(attempt=make_failure(world.public_theorem, author=owner, imports=[world.definition], explanation=MARKER))
    world.hide(check=checking.check_proof(owner, world.theorem, MARKER))
    signatures.index(Theorem.objects.all())
    world.hide(reduction=reducing.reduce(owner, world.theorem, MARKER))
    votes.cast(owner, "theorem", world.theorem.pk, 1)
    bookmarks.save(owner, world.theorem)
    claims.take_claim(owner, world.leaf, 30, MARKER)


def upvote(target_type, target):
    return {"target_type": target_type, "target_id": target.pk, "vote_value": 1}


def to_team(world):
    return {"team_id": world.team.pk}


PROBLEM = {"theorem_name": "a", "formal_statement": "theorem a : True := by sorry", "natural_language_statement": "A."}
EXPAND_UP = "GET /theorems/{public_theorem.pk}/graph?direction=parents&expand_node="

ROWS = [
    Row("GET /environments", LOGGED_IN),
    Row("GET /declarations?q=claim", LOGGED_IN, reveals=True),
    Row("GET /theorems/{theorem.pk}/similar", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/similar", LOGGED_IN, reveals=True),
    Row("PUT /theorems/{leaf.pk}/claim", PRIVATE, reveals=True, member=409),
    Row("PUT /theorems/{public_theorem.pk}/claim", LOGGED_IN),
    Row("DELETE /theorems/{leaf.pk}/claim", private(204), member=403),
    Row("POST /submit-problem", logged_in(202), PROBLEM),
    Row("POST /submit-definition", logged_in(202), {"definition_name": "a", "definition": "def a := 0"}),
    Row("GET /publish-jobs", LOGGED_IN, reveals=True, member=200),
    Row("GET /publish-jobs/{publication.pk}", PRIVATE, reveals=True, member=404),
    Row("POST /check", private(202), lambda world: {"theorem_id": world.theorem.pk, "code": "-- a proof"}),
    Row("GET /checks/{check.pk}", PRIVATE, reveals=True, member=404),
    Row("POST /reduce", private(202), lambda world: {"theorem_id": world.theorem.pk, "code": "-- a proof"}),
    Row("GET /reductions/{reduction.pk}", PRIVATE, reveals=True, member=404),
    Row("POST /verify", private(202), lambda world: {"theorem_id": world.theorem.pk, "code": "-- a proof"}),
    Row("GET /verify?submission_id={sketch.pk}", PRIVATE, reveals=True),
    Row("GET /submissions", LOGGED_IN, reveals=True, member=200),
    Row("DELETE /publish-jobs/{publication.pk}", private(409), member=404),
    Row("DELETE /submissions/{sketch.pk}", private(409), member=403),
    Row("DELETE /submissions/{public_submission.pk}", (409, 403, 403, 401)),
    Row("GET /submissions/{sketch.pk}", PRIVATE, reveals=True),
    Row("GET /submissions/{attempt.pk}", PRIVATE, reveals=True, is_personal=True),
    Row("PATCH /submissions/{sketch.pk}", PRIVATE, {"explanation": "New."}, reveals=True, member=403),
    Row("PATCH /submissions/{public_submission.pk}", OWNER_ONLY, {"explanation": "New."}),
    Row("GET /submissions/{sketch.pk}/solution", PRIVATE, reveals=True),
    Row("GET /submissions/{attempt.pk}/verdicts", PRIVATE, is_personal=True),
    Row("GET /theorems/{theorem.pk}/reopenings", PRIVATE),
    Row("GET /submissions/{attempt.pk}/solution", PRIVATE, reveals=True, is_personal=True),
    Row("GET /theorems/{theorem.pk}", PRIVATE, reveals=True),
    Row("DELETE /theorems/{leaf.pk}", private(409), reveals=True, member=403),
    Row("DELETE /theorems/{definition.pk}?cascade=true", PRIVATE, reveals=True, member=403),
    Row("DELETE /theorems/{public_theorem.pk}", logged_in(409)),
    Row("GET /theorems/{definition.pk}", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}", LOGGED_IN),
    Row("GET /theorems/{theorem.pk}/decompositions", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/decompositions", LOGGED_IN),
    Row("GET /theorems/{theorem.pk}/graph", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/graph", LOGGED_IN),
    Row("GET /theorems/{public_theorem.pk}/graph?expand_node={theorem.pk}", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/graph?expand_node=sketch-{sketch.pk}", PRIVATE, reveals=True),
    Row(f"{EXPAND_UP}{{public_theorem.pk}}", LOGGED_IN, reveals=True),
    Row(f"{EXPAND_UP}{{public_definition.pk}}", LOGGED_IN, reveals=True),
    Row("GET /theorems/{theorem.pk}/open-leaves", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/open-leaves", LOGGED_IN),
    Row("GET /theorems/{theorem.pk}/submissions", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/submissions", LOGGED_IN, reveals=True, member=200),
    Row("PATCH /theorems/{theorem.pk}", PRIVATE, {"natural_language_statement": "New."}, reveals=True, member=403),
    Row("PATCH /theorems/{public_theorem.pk}", OWNER_ONLY, {"tags": ["new"]}),
    Row("PATCH /theorems/{public_theorem.pk}", (200, 403, 200, 401), {"natural_language_statement": "New."}),
    Row("PATCH /theorems/{public_definition.pk}", (200, 403, 200, 401), {"deprecated": True}),
    Row("PATCH /submissions/{public_submission.pk}", (200, 403, 200, 401), {"deprecated": True}),
    Row("PATCH /submissions/{attempt.pk}", PRIVATE, {"deprecated": True}, reveals=True, is_personal=True),
    Row("GET /theorems/{theorem.pk}/description-versions", PRIVATE, reveals=True),
    Row("GET /theorems", LOGGED_IN, reveals=True),
    Row("GET /theorems?q=claim&q=hushwrod&env=all&include_deprecated=true", LOGGED_IN, reveals=True),
    Row("GET /theorems?theorem_name={theorem.name}", LOGGED_IN, reveals=True),
    Row("GET /theorems?status=Definition&tags=shared", LOGGED_IN, reveals=True),
    Row("GET /definitions?q=notion", LOGGED_IN, reveals=True),
    Row("GET /definitions?module={definition.module_name}", LOGGED_IN, reveals=True),
    Row("GET /tags", LOGGED_IN, reveals=True),
    Row("GET /definitions/{definition.pk}", PRIVATE, reveals=True),
    Row("GET /definitions/{public_definition.pk}", LOGGED_IN),
    Row("POST /votes", private(201), lambda world: upvote("theorem", world.leaf)),
    Row("POST /votes", private(201), lambda world: upvote("submission", world.attempt), is_personal=True),
    Row("GET /votes?target_type=theorem&target_ids={theorem.pk}", LOGGED_IN, reveals=True, member=200),
    Row("POST /rate", PRIVATE, lambda world: {"ratings": [{"theorem_id": world.leaf.pk, "score": 5}]}, reveals=True),
    Row("GET /saved", LOGGED_IN, reveals=True, member=200),
    Row("POST /saved", private(201), lambda world: {"theorem_id": world.leaf.pk}, reveals=True),
    Row("DELETE /saved", PRIVATE, lambda world: {"theorem_id": world.theorem.pk}, reveals=True),
    Row("GET /theorems/{theorem.pk}/starter", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/starter", LOGGED_IN),
    Row("GET /theorems/{theorem.pk}/workspace", PRIVATE, reveals=True),
    Row("GET /theorems/{public_theorem.pk}/workspace", LOGGED_IN),
    Row("GET /theorems/{lemma.pk}/certificate", PRIVATE, reveals=True),
    Row("GET /theorems/{theorem.pk}/certificate", private(409), reveals=True),
    Row("GET /theorems/{public_theorem.pk}/certificate", logged_in(409)),
    Row("POST /theorems/{theorem.pk}/make-public", PRIVATE, reveals=True, member=403),
    Row("POST /theorems/{public_theorem.pk}/make-public", OWNER_ONLY),
    Row("POST /theorems/{theorem.pk}/share", PRIVATE, lambda world: to_team(world) | {"cascade": True}, reveals=True),
    Row("POST /theorems/{public_theorem.pk}/share", private(409), to_team, of_the_team=(409, 404)),
    Row("GET /theorems?team_id={team.pk}", PRIVATE, of_the_team=(200, 404)),
    Row("GET /theorems?visibility=private", LOGGED_IN, reveals=True),
    Row("GET /theorems?mine=true", LOGGED_IN, reveals=True, member=200),
]
