from projects import releasing
from tests.permissions import LOGGED_IN, MARKER, PRIVATE, Row, logged_in, private
from tests.projects.factories import make_piece, make_project, make_push, reported, upload


def build(world):
    """A private `project` with its last `push`, and a `public_project`."""
    project = make_project(world.owner, name=f"{MARKER} project")
    piece = make_piece(project, f"{MARKER}_piece")
    push = make_push(project, status="DONE", commit=MARKER, declarations=[reported(piece)])
    world.hide(project=project, push=push, pushed_theorem=piece.theorem)
    world.public_project = make_project(world.owner, name="open project")
    make_piece(world.public_project, "open_piece")
    releasing.make_public(world.owner, world.public_project)


ROWS = [
    Row("GET /projects", LOGGED_IN, reveals=True),
    Row("GET /projects?team_id={team.pk}", PRIVATE, of_the_team=(200, 404)),
    Row("POST /projects", logged_in(201), {"name": "new"}),
    Row("GET /projects/{project.pk}", PRIVATE, reveals=True),
    Row("GET /projects/{public_project.pk}", LOGGED_IN),
    Row("POST /projects/{project.pk}/pushes", private(202), form=lambda world: upload(), reveals=True),
    Row("POST /projects/{project.pk}/make-public", PRIVATE, reveals=True, member=403),
    Row("GET /projects/{project.pk}/patch", PRIVATE),
    Row("GET /projects/{public_project.pk}/patch", private(409), is_personal=True),
    Row("GET /pushes/{push.pk}", PRIVATE, reveals=True),
    Row("GET /theorems?project_id={project.pk}", PRIVATE, reveals=True),
    Row("GET /theorems?project_id={public_project.pk}", LOGGED_IN),
    Row("GET /theorems/{pushed_theorem.pk}", PRIVATE, reveals=True),
]
