"""The linker follows the checker: every solution in verdicts/ that is accepted gives a certificate that builds."""

import pytest

from tests.lean import unique
from tests.test_verdicts import CASES
from tests.theorems.downloads.projects import STANDARD_AXIOMS, Project, certified, download
from theorems.models import Submission, Theorem

ACCEPTING = [case for case, steps in CASES.items() if any("ACCEPTED" in str(step.get("expect")) for step in steps)]


@pytest.fixture(scope="module")
def project(tmp_path_factory, installation):
    return Project(tmp_path_factory.mktemp("certificate"), installation.toolchain)


def play(solver, steps):
    suffix, published = unique(""), {}
    for template in steps:
        step = {key: str(value).replace("§", suffix) for key, value in template.items()}
        if "problem" in step and "expect" not in step:
            fields = {"preamble": step.get("preamble", ""), "formal_statement": step["statement"]}
            published[step["problem"]] = solver.pose(step["problem"], "", **fields)
        elif "definition" in step and "expect" not in step:
            solver.define(step["definition"], step["code"])
        elif "code" in step and "ACCEPTED" in step["expect"]:
            kind = "prove" if "prove" in step else "disprove"
            assert solver.prove(published[step[kind]], step["code"], proof_type=kind)["status"] in step["expect"]


@pytest.mark.parametrize("case", ACCEPTING)
def test_every_accepted_solution_can_be_certified(solver, project, case):
    play(solver, CASES[case])
    for proof in Submission.objects.filter(status=Submission.Status.ACCEPTED).order_by("-created_at"):
        Theorem.objects.filter(pk=proof.theorem_id).update(first_solution=proof)
        _, axioms = certified(project.build(download(solver.client, proof.theorem_id, "certificate")))
        assert axioms <= STANDARD_AXIOMS
