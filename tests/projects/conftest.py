import pytest

from projects.pushing import starting
from tests.projects.factories import TOML, make_project, make_push


class Pusher:
    """Pushes a project whose one library is `Demo`, and runs the jobs."""

    def __init__(self, project, work):
        self.project, self.work = project, work

    def send(self, root=None, *, files=(), fields=(), **modules):
        """`Basic="…"` is Demo/Basic.lean. Without a `root`, Demo.lean imports them all."""
        sources = {f"Demo/{name}.lean": text for name, text in modules.items()}
        sources["Demo.lean"] = "".join(f"import Demo.{name}\n" for name in modules) if root is None else root
        push = make_push(self.project, {"lakefile.toml": TOML} | sources | dict(files), **dict(fields))
        starting.start(push)
        return push

    def __call__(self, *arguments, **keywords):
        """Gives each declaration's change by its name."""
        self.last = self.send(*arguments, **keywords)
        self.work()
        self.last.refresh_from_db()
        assert self.last.status == "DONE", self.last.error_message
        return {each["name"]: each["change"] for each in self.last.declarations}

    def reason(self, name):
        return next(each["reason"] for each in self.last.declarations if each["name"] == name)

    def theorem(self, name):
        return self.project.pieces.get(name=name, is_removed=False).theorem

    def statuses(self):
        pieces = self.project.pieces.filter(is_removed=False).exclude(theorem__status="Definition")
        return dict(pieces.exclude(theorem=None).values_list("name", "theorem__status"))


@pytest.fixture
def push(user, starter, work):
    return Pusher(make_project(user, starter), work)
