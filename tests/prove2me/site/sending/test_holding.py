from django.contrib.sessions.models import Session

from discussions.models import Comment
from missions.models import Review
from prove2me.moderation.records import page_of
from tests.documents import Document
from tests.factories import PASSWORD
from tests.forms import Form, browser_of
from tests.missions.factories import make_mission, make_submitted, send_back
from theorems.models import Audit

TEXT = 'Try <b>"induction"</b> & $n$.'


def test_a_comment_outlives_its_login_and_a_wrong_password(user):
    client = browser_of(user)
    form = Form(client, f"/missions/{make_mission().pk}/discussion", "body_md")
    Session.objects.all().delete()
    page = form.send(body_md=TEXT)
    assert TEXT in Document(page.text).text
    assert "no-store" in page["Cache-Control"]
    for password in ("wrong", PASSWORD):
        page = Form(client, page, "Password").send(email=user.email, password=password)
    assert not Comment.objects.exists()
    Form(client, page, "Send it now").double_click()
    assert Comment.objects.get().body == TEXT


def test_a_review_outlives_its_login(desk):
    client, proposal = browser_of(desk.user), make_submitted()
    form, goal = Form(client, page_of(proposal), "Send back"), proposal.goal.theorem_id
    Session.objects.all().delete()
    page = form.send(decision="request_changes", report=TEXT, **{f"opinion_{goal}": "flag", f"comment_{goal}": "Weak."})
    page = Form(client, page, "Password").send(email=desk.user.email, password=PASSWORD)
    assert "Sent back" in Form(client, page, "Send it now").send().text
    assert (Review.objects.get().report, Audit.objects.get().comment) == (TEXT, "Weak.")


def test_a_form_outlives_a_login_in_another_tab_but_another_site_gets_no_button(user):
    client = browser_of(user)
    form = Form(client, f"/missions/{make_mission().pk}/discussion", "body_md")
    Form(client, "/login", "Password").send(email=user.email, password=PASSWORD)
    forged = client.post(form.address, form.fields | {"body_md": TEXT}, headers={"Origin": "https://example.org"})
    assert (forged.status_code, "Send it now" in forged.text, "induction" in forged.text) == (403, False, False)
    Form(client, form.send(body_md=TEXT), "Send it now").send()
    assert Comment.objects.get().body == TEXT


def test_the_slower_moderator_gets_their_flags_and_comments_back(desk):
    proposal = make_submitted()
    form, goal = Form(browser_of(desk.user), page_of(proposal), "Send back"), proposal.goal.theorem
    send_back(proposal)
    page = form.send(decision="approve", **{f"opinion_{goal.pk}": "flag", f"comment_{goal.pk}": TEXT})
    assert page.status_code == 409
    assert f"{goal.name}: flag" in page.text
    assert TEXT in Document(page.text).text
    assert desk.path(goal, "audit") in page.text
