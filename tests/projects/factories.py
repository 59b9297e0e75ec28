from projects.models import Project, Push, SourceFile

TOML = 'name = "demo"\n[[lean_lib]]\nname = "Demo"\n'


def make_project(creator, environment, **fields):
    return Project.objects.create(**{"name": "demo", "creator": creator, "environment": environment} | fields)


def make_push(project, files=(), **fields):
    """`files` has each file's text or bytes by its path."""
    push = Push.objects.create(**{"project": project, "account": project.creator} | fields)
    SourceFile.objects.bulk_create(
        SourceFile(push=push, path=path, content=content.encode() if isinstance(content, str) else content)
        for path, content in dict(files).items()
    )
    return push
