import re
from base64 import urlsafe_b64decode
from copy import deepcopy
from functools import partial

import pytest
from django.contrib.admin.models import LogEntry
from redis import Redis

from discussions import comments
from discussions.models import Comment
from missions.models import Review
from prove2me import redis
from prove2me.accounts import credentials
from prove2me.accounts.models import ApiKey
from prove2me.moderation.records import page_of
from tests.concurrency import at_once
from tests.factories import PASSWORD, UserFactory
from tests.forms import Form, browser_of
from tests.missions.factories import make_mission, make_proposal, make_submitted
from tests.theorems.factories import make_theorem

KEY = r"p2m_[0-9a-f]{64}"


def let_a_minute_pass():
    redis.client().delete(*redis.client().keys("prove2me:form:*:reply"))


def test_a_double_click_makes_one_key_and_shows_it_and_a_later_reload_makes_none(user):
    form = Form(browser_of(user), "/keys", "Create a key")
    assert credentials.exchange_api_key(re.search(KEY, form.double_click().text)[0])
    let_a_minute_pass()
    page = form.send().text
    assert "already sent" in page
    assert not re.search(KEY, page)
    assert ApiKey.objects.count() == 1
    Form(form.client, "/keys", "Create a key").send()
    assert ApiKey.objects.count() == 2


def test_redis_holds_no_key_cookie_or_address_that_can_be_read(user):
    client = browser_of()
    Form(client, "/login?next=/keys", "Password").send(email=user.email, password=PASSWORD)
    key = re.search(KEY, Form(client, "/keys", "Create a key").send().text)[0]
    kept = redis.client().mget(redis.client().keys("prove2me:form:*"))
    assert len(kept) == 4
    readable = b"".join([*kept, *map(urlsafe_b64decode, kept)])
    assert not [secret for secret in (key, client.cookies["sessionid"].value, "/keys") if secret.encode() in readable]


def test_no_other_browser_gets_the_copy_of_a_reply(user):
    form = Form(browser_of(user), "/keys", "Create a key")
    form.send()
    form.client = browser_of()
    assert not re.search(KEY, form.send().text)


def test_a_double_click_sends_one_email_and_confirms_and_logs_in(db, mailoutbox):
    client = browser_of()
    new = {"email": "ada@example.org", "username": "Ada", "password": PASSWORD}
    page = Form(client, "/register", "Username").double_click(**new)
    (email,) = mailoutbox
    form, answer = Form(client, page, "Code"), {"email": new["email"], "code": re.search(r"\d{6}", email.body)[0]}
    assert "Welcome!" in form.double_click(**answer).text
    # This time with the cookies of the first reply, and so with a token that is no longer valid.
    assert "Create a key" in form.send(**answer).text


def test_a_double_click_on_a_button_reports_its_success(user):
    client, proposal = browser_of(user), make_proposal(user)
    credentials.create_api_key(user)
    assert "The key is revoked" in Form(client, "/keys", "Revoke").double_click().text
    page = Form(client, f"/proposals/{proposal.pk}", "Submit for review").double_click().text
    assert ("In review." in page, 'role="alert"' in page) == (True, False)


def test_a_double_click_in_the_admin_reports_its_success(user, desk):
    client, proposal = browser_of(desk.user), make_submitted()
    for subject, action in ((comments.post(user, make_mission(), "Spam."), "take_down"), (user, "suspend")):
        assert "done, and logged" in Form(client, desk.path(subject, action), "reason").double_click(reason="No.").text
    page = Form(client, page_of(proposal), "Send back").double_click(decision="request_changes", report="No.")
    assert "Sent back" in page.text
    assert (LogEntry.objects.count(), Review.objects.filter(proposal=proposal).count()) == (3, 1)


@pytest.mark.django_db(transaction=True)
def test_two_requests_at_once_post_one_comment():
    form = Form(browser_of(UserFactory()), f"/missions/{make_mission().pk}/discussion", "body_md")
    twin = browser_of()
    twin.cookies = deepcopy(form.client.cookies)
    sent = form.fields | {"body_md": "Once."}
    first, second = at_once(*(partial(each.post, form.address, sent) for each in (form.client, twin)))
    assert (first.url, Comment.objects.count()) == (second.url, 1)


@pytest.mark.django_db(transaction=True)
def test_of_two_moderators_at_once_one_acts_and_the_other_keeps_their_reason():
    path = page_of(UserFactory()).replace("change/", "do/suspend/")
    forms = [Form(browser_of(UserFactory(moderator=True)), path, "reason") for _ in range(2)]
    replies = at_once(*(partial(form.send, reason="Sells watches.") for form in forms))
    done, late = sorted(replies, key=lambda reply: reply.status_code)
    assert ("done, and logged" in done.text, LogEntry.objects.count()) == (True, 1)
    assert "done it already" in late.text
    assert "Sells watches." in late.text


def test_one_moderator_does_not_overwrite_anothers_edit(desk):
    theorem = make_theorem()
    form = Form(browser_of(desk.user), desk.path(theorem, "describe"), "reason")
    desk.use(theorem, "describe", description="The first edit.")
    page = form.send(description="The second edit.", reason="Clearer.").text
    assert ("changed since you read it" in page, "The second edit." in page) == (True, True)
    theorem.refresh_from_db()
    assert theorem.description == "The first edit."


def test_forms_work_without_redis(user, monkeypatch, tmp_path):
    monkeypatch.setattr(redis, "client", lambda: Redis(unix_socket_path=str(tmp_path / "gone"), retry=None))
    assert Form(browser_of(user), "/keys", "Create a key").send().status_code == 201
