"""What is downloaded of a pushed theorem builds with real Lake."""

from tests.projects.pushing.test_cutting import sample
from tests.theorems.downloads.projects import STANDARD_AXIOMS, Project, certified, download


def test_a_workspace_and_a_certificate_build(push, solver, installation, tmp_path):
    push(files=sample())
    project, theorem = Project(tmp_path, installation.toolchain), push.theorem("Geo.omitted")
    workspace = project.build(download(solver.client, theorem.pk, "workspace"))
    assert workspace.returncode == 0, workspace.stdout
    statement, axioms = certified(project.build(download(solver.client, theorem.pk, "certificate")))
    assert "Geo.Point" in statement
    assert axioms <= STANDARD_AXIOMS
