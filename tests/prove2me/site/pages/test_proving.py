from tests.factories import UserFactory
from tests.theorems.factories import make_definition, make_theorem
from theorems.models import Check, Submission

TYPED = {"code": "\r\ntheorem solution : True := by\r\n  sorry <b>", "proof_type": "disprove", "explanation": "So."}


def test_a_check_keeps_what_was_typed_for_its_sender_alone(visit, user):
    path = f"/theorems/{make_theorem().pk}/prove"
    address = visit(user).post(path, TYPED)["Location"]
    assert not Submission.objects.exists()
    shown = visit(user).get(address)
    assert shown.context["form"].initial == TYPED | {"code": "\ntheorem solution : True := by\n  sorry <b>"}
    assert "No worker is running" in shown.text
    assert "sorry <b>" not in shown.text
    strangers = visit(UserFactory()).get(address)
    assert "That check is gone" in strangers.text
    assert "&lt;b&gt;" not in strangers.text


def test_a_refusal_keeps_what_was_typed(visit, user, settings):
    settings.MAX_PENDING_CHECKS = 0
    reply = visit(user).post(f"/theorems/{make_theorem().pk}/prove", TYPED)
    assert (reply.status_code, Check.objects.count()) == (429, 0)
    assert "sorry &lt;b&gt;" in reply.text


def test_submitting_leads_to_the_verdict(visit, user):
    reply = visit(user).post(f"/theorems/{make_theorem().pk}/prove", TYPED | {"decision": "submit"})
    sent = Submission.objects.get(author=user, proof_type="disprove", explanation="So.", is_agent=False)
    assert reply["Location"] == f"/submissions/{sent.pk}"


def test_a_definition_cannot_be_proved(visit, user):
    path = f"/theorems/{make_definition().pk}"
    assert "Try a proof" not in visit(user).get(path).text
    assert visit(user).get(f"{path}/prove").status_code == 400
