"""A Lake project in which to solve one theorem."""

from prove2me.accounts.models import User
from theorems.downloads import contents, project
from theorems.models import Theorem


def build(reader: User | None, theorem: Theorem) -> project.Download:
    project.require_theorem(theorem)
    path = project.path_of(project.solution_module("Solutions", theorem.module_name))
    files = project.files("workspace", theorem, contents.statement(reader, theorem), solution_path=path)
    files[path] = files[project.path_of(theorem.module_name)].rstrip() + "\n" + _naming(theorem.name)
    files["description.md"] = theorem.description
    return project.pack("workspace", theorem, files)


def _naming(name: str) -> str:
    """Renaming the theorem would take Lean's parser, and could change what its statement's words refer to.

    A `def` takes the theorem's type as it is, whatever namespace or `include` is still open.
    """
    return "" if name == "solution" else project.render("solution.lean", name=name)
