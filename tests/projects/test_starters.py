from projects import releasing
from tests.factories import UserFactory
from tests.lean import Solver

FIRST = """\
def f := 1
@[simp] theorem f_eq : f = 1 := by decide
theorem goal : 0 < f := sorry
theorem later : f < 2 := by simp
"""


def test_a_starter_sees_what_comes_before_its_theorem_and_nothing_that_is_private_to_others(push, api, user):
    def starter(reader):
        return api(reader).get(f"/theorems/{goal}/starter").json()["code"]

    push(B=FIRST)
    goal, stranger = str(push.theorem("goal").pk), UserFactory()
    assert "Thm_later" not in starter(user)
    verdict = Solver(api(user), push.work).prove({"theorem_id": goal}, starter(user).replace("sorry", "simp"))
    assert verdict["status"] == "ACCEPTED"

    releasing.make_public(user, push.project)
    push(A="theorem secret : True := trivial\n", B=f"import Demo.A\n{FIRST}")
    assert "Thm_f_eq" in starter(user)
    assert "secret" not in starter(user) + starter(stranger)
    assert "theorem goal : 0 < f := by sorry" in starter(stranger)
    push.project.builds.all().delete()
    assert starter(user) == starter(stranger)
