import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from projects.models import Piece, Project, Push, SourceFile
from tests.theorems.factories import default_environment, make_definition, make_theorem

TOML = 'name = "demo"\n[[lean_lib]]\nname = "Demo"\n'
DEMO = {"lakefile.toml": TOML, "Demo.lean": "theorem one : 1 = 1 := sorry\n"}


def make_project(creator, environment=None, **fields):
    defaults = {"name": "demo", "creator": creator, "environment": environment or default_environment()}
    return Project.objects.create(**defaults | fields)


def make_push(project, files=(), **fields):
    """`files` has each file's text or bytes by its path. One that is DONE becomes the project's last."""
    push = Push.objects.create(**{"project": project, "account": project.creator} | fields)
    SourceFile.objects.bulk_create(
        SourceFile(push=push, path=path, content=content.encode() if isinstance(content, str) else content)
        for path, content in dict(files).items()
    )
    if push.status == "DONE" and not push.dry_run:
        project.last_push = push
        project.save(update_fields=["last_push"])
    return push


def make_piece(project, name=None, *, file="Demo.lean", line=1, definition=False):
    """With its theorem, as a push would leave it."""
    audience = {"creator": project.creator, "private": True, "team": project.team, "environment": project.environment}
    theorem = (make_definition if definition else make_theorem)(name, **audience)
    return Piece.objects.create(
        project=project, key=theorem.module_name, name=theorem.name, file=file, line=line, theorem=theorem
    )


def reported(piece, change="new", reason=""):
    place = {"name": piece.name, "file": piece.file, "line": piece.line}
    return place | {"theorem_id": str(piece.theorem_id), "change": change, "reason": reason}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """`files` is a dict, or pairs, of a path or a `ZipInfo` and the content."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for path, text in files.items() if isinstance(files, dict) else files:
            archive.writestr(path, text)
    return content.getvalue()


def upload(files=DEMO, **fields):
    """The form of a push."""
    return {"file": SimpleUploadedFile("project.zip", zipped(files)), **fields}
