import re
from datetime import datetime, timedelta

import pytest
from django.contrib.auth.tokens import default_token_generator

from prove2me.accounts import credentials
from prove2me.accounts.models import ApiKey, User
from prove2me.errors import Unauthorized
from tests.factories import PASSWORD, UserFactory

NEW = {"email": "ada@example.org", "username": "Ada", "password": PASSWORD}


def is_logged_in(client):
    return client.get("/keys").status_code == 200


def log_in(client, user, password=PASSWORD, query=""):
    return client.post(f"/login{query}", {"email": user.email, "password": password})


def reset_link(visit, user, mailoutbox):
    visit().post("/reset-password", {"email": user.email})
    return re.search(r"/reset-password/\S+", mailoutbox[-1].body)[0]


def test_a_registration_logs_in_only_once_it_is_confirmed(visit, mailoutbox):
    client = visit()
    assert client.post("/register", NEW).url == "/confirm?email=ada%40example.org"
    assert client.post("/login", NEW).status_code == 400
    code = re.search(r"\d{6}", mailoutbox[-1].body)[0]
    assert "The code is wrong" in client.post("/confirm", {"email": NEW["email"], "code": "x"}).text
    assert not is_logged_in(client)
    client.post("/confirm", {"email": NEW["email"], "code": code})
    assert is_logged_in(client)
    assert User.objects.get().username == "Ada"


def test_a_contested_registration_asks_for_the_password(visit, mailoutbox):
    visit().post("/register", NEW | {"password": "a stranger's"})
    visit().post("/register", NEW)
    answer = {"email": NEW["email"], "code": re.search(r"\d{6}", mailoutbox[-1].body)[0]}
    assert 'name="password"' not in visit().post("/confirm", answer | {"code": "x"}).text
    assert 'name="password"' in visit().post("/confirm", answer).text
    visit().post("/confirm", answer | {"password": PASSWORD})
    assert User.objects.get().check_password(PASSWORD)


def test_a_refused_form_names_the_field_and_keeps_all_but_the_password(visit):
    reply = visit().post("/register", NEW | {"password": "brief"})
    assert reply.status_code == 400
    assert list(reply.context["form"].errors) == ["password"]
    assert NEW["email"] in reply.text
    assert "brief" not in reply.text


def test_login_shares_its_rate_limit_with_the_api(visit, api, user, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"login_per_email": "2/60"}
    assert log_in(visit(), user, "wrong").status_code == 400
    assert api().request("POST", "/login", {"email": user.email, "password": "wrong"}).status_code == 401
    client = visit()
    assert log_in(client, user).status_code == 429
    assert not is_logged_in(client)


def test_a_suspension_ends_sessions_for_good_and_bars_login(visit, user):
    client = visit(user)
    user.is_active = False
    user.save()
    assert log_in(visit(), user).status_code == 400
    user.is_active = True
    user.save()
    assert not is_logged_in(client)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/keys", "/keys"), ("//example.org", "/"), ("/%5Cexample.org", "/"), ("https://example.org", "/"), ("x", "/")],
)
def test_login_leads_on_only_within_the_site(visit, user, wanted, reached):
    assert log_in(visit(), user, query=f"?next={wanted}").url == reached


def test_logging_out_takes_a_post(visit, user):
    client = visit(user)
    assert client.get("/logout").status_code == 405
    client.post("/logout")
    assert not is_logged_in(client)


def test_a_reset_link_works_once_and_ends_sessions_and_keys(visit, user, mailoutbox):
    earlier, key = visit(user), credentials.create_api_key(user)
    link = reset_link(visit, user, mailoutbox)
    assert visit().post(link, {"password": "a new one"}).url == "/login"
    assert visit().post(link, {"password": "a third one"}).status_code == 400
    assert not is_logged_in(earlier)
    with pytest.raises(Unauthorized):
        credentials.exchange_api_key(key.text)
    assert log_in(visit(), user, "a new one").status_code == 302


def test_a_reset_link_is_for_one_account_and_one_hour(visit, user, mailoutbox, monkeypatch):
    link = reset_link(visit, user, mailoutbox)
    assert visit().get(link).status_code == 200
    assert visit().get(link.replace(str(user.pk), str(UserFactory().pk))).status_code == 400
    monkeypatch.setattr(default_token_generator, "_now", lambda: datetime.now() + timedelta(minutes=61))  # noqa: DTZ005
    assert visit().post(link, {"password": "a new one"}).status_code == 400


def test_asking_for_a_reset_tells_nothing_of_the_address(visit, user, mailoutbox):
    suspended = UserFactory(is_active=False)
    replies = [visit().post("/reset-password", {"email": each}) for each in (user.email, suspended.email, "a@b.org")]
    assert {(reply.status_code, reply.url) for reply in replies} == {(302, "/login")}
    assert ["/reset-password/" in letter.body for letter in mailoutbox] == [True, False, False]


def test_a_key_is_shown_once_and_can_be_revoked(visit, user):
    client = visit(user)
    reply = client.post("/keys")
    key = re.search(r"p2m_[0-9a-f]{64}", reply.text)[0]
    assert "no-store" in reply["Cache-Control"]
    assert credentials.exchange_api_key(key)
    assert key not in client.get("/keys").text
    client.post(f"/keys/{ApiKey.objects.get().pk}/revoke")
    with pytest.raises(Unauthorized):
        credentials.exchange_api_key(key)


def test_a_session_opens_no_api_route_and_a_token_no_page(visit, user):
    assert visit(user).get("/api/v1/me").status_code == 401
    token = credentials.exchange_api_key(credentials.create_api_key(user).text).text
    assert visit().get("/keys", headers={"Authorization": f"Bearer {token}"}).status_code == 302


def test_a_client_that_leaves_out_the_prefix_is_told_so_in_json(visit):
    client = visit(enforce_csrf_checks=True)
    for path in ("/login", "/verify"):
        reply = client.post(path, {}, "application/json", headers={"Accept": "*/*"})
        assert "/api/v1" in reply.json()["error"]
    assert "nothing at this address" in client.get("/verify").text
