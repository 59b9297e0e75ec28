"""A Lake project in which to solve one theorem."""

from lean_worker import exports
from prove2me.accounts.models import User
from theorems import origins
from theorems.downloads import contents, copies, project
from theorems.models import Module, Theorem


def build(reader: User | None, theorem: Theorem) -> project.Download:
    project.require_theorem(theorem)
    path = project.path_of(project.solution_module("Solutions", theorem.module_name))
    files = project.files("workspace", theorem, contents.statement(reader, theorem), solution_path=path)
    files[path] = as_solution(theorem, files[project.path_of(theorem.module_name)])
    files["description.md"] = theorem.description
    return project.pack("workspace", theorem, files)


def starter(reader: User | None, theorem: Theorem) -> str:
    """A solution with `sorry`. For a project's theorem it sees all that the theorem sees there."""
    if in_project := origins.projects.starter(reader, theorem):
        return in_project
    return as_solution(theorem, Module.objects.values_list("text", flat=True).get(pk=theorem.module_id)).lstrip()


def as_solution(theorem: Theorem, statement: str) -> str:
    """Renaming the theorem could change what its statement's words refer to, so `solution` comes after it."""
    if theorem.name == "solution":
        return statement.rstrip() + "\n"
    export = Module.objects.values_list("export", flat=True).get(pk=theorem.module_id)
    levels = exports.universes(bytes(export), theorem.name, beside=statement)
    naming = project.render("solution.lean", name=theorem.name, levels=levels)
    return f"{copies.closed(statement)}\n{naming}"
