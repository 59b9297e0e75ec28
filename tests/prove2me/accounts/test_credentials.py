from datetime import timedelta

import jwt
import pytest
from django.utils import timezone

from prove2me.accounts import tokens
from prove2me.accounts.models import ApiKey, RefreshToken
from tests.factories import PASSWORD, UserFactory


def log_in(api, user, password=PASSWORD, address="127.0.0.1"):
    return api().post("/login", {"email": user.email, "password": password}, REMOTE_ADDR=address)


def works(api, token):
    return api(token=token).get("/me").status_code == 200


def test_login_gives_a_working_token(api, user):
    login = log_in(api, user).json()
    assert login.keys() == {"access_token", "refresh_token", "expires_at", "username", "version"}
    assert login["expires_at"] == jwt.decode(login["access_token"], options={"verify_signature": False})["exp"]
    assert works(api, login["access_token"])


def test_a_refresh_token_works_once(api, user):
    login = log_in(api, user).json()
    renewed = api().post("/refresh", login).json()
    assert works(api, renewed["access_token"])
    assert api().post("/refresh", login).status_code == 401
    assert api().post("/refresh", renewed).status_code == 200


def test_keys_and_refresh_tokens_expire(api, user):
    login, key = log_in(api, user).json(), api(user).post("/agent/api-key").json()
    for model in (RefreshToken, ApiKey):
        model.objects.update(expires_at=timezone.now())
    assert api().post("/refresh", login).status_code == 401
    assert api().post("/agent/refresh", key).status_code == 401


def test_stale_and_forged_tokens_are_refused(api, user, monkeypatch):
    claims = jwt.decode(tokens.issue(user).text, options={"verify_signature": False})
    monkeypatch.setattr(tokens, "LIFETIME", timedelta(seconds=-1))
    for token, code in [
        (None, "not_authenticated"),
        ("é", "invalid_token"),
        ("p2m_abc", "invalid_token"),
        (jwt.encode(claims, "another key, of thirty-two bytes"), "invalid_token"),
        (jwt.encode(claims, None, "none"), "invalid_token"),
        (tokens.issue(user).text, "token_expired"),
    ]:
        reply = api(token=token).get("/me")
        assert (reply.status_code, reply.json()["code"], reply["WWW-Authenticate"]) == (401, code, "Bearer")


def test_a_key_gives_agent_tokens_until_it_is_revoked(api, user):
    key, other = (api(user).post("/agent/api-key").json() for _ in range(2))
    assert key["api_key"].startswith("p2m_")
    assert key["api_key"] not in str(list(ApiKey.objects.values()))
    token = api().post("/agent/refresh", key).json()["access_token"]
    assert works(api, token)
    assert api(token=token).post("/agent/api-key").json()["code"] == "human_only"
    listed = api(user).get("/agent/api-keys").json()["api_keys"]
    assert [(row["id"], bool(row["last_used_at"])) for row in listed] == [(other["id"], False), (key["id"], True)]

    assert api(UserFactory()).delete(f"/agent/api-keys/{key['id']}").status_code == 404
    assert api(user).delete(f"/agent/api-keys/{key['id']}").status_code == 204
    assert not works(api, token)
    assert api().post("/agent/refresh", key).status_code == 401
    assert api().post("/agent/refresh", other).status_code == 200


def change_password(user):
    user.set_password("another password")
    user.save(update_fields=["password"])


def suspend_for_a_while(user):
    for user.is_active in (False, True):
        user.save()


@pytest.mark.parametrize("event", [change_password, suspend_for_a_while])
def test_every_credential_ends(api, user, event):
    login, key = log_in(api, user).json(), api(user).post("/agent/api-key").json()
    agent = api().post("/agent/refresh", key).json()
    event(user)
    assert not works(api, login["access_token"])
    assert not works(api, agent["access_token"])
    assert api().post("/refresh", login).status_code == 401
    assert api().post("/agent/refresh", key).status_code == 401


def test_a_suspended_account_cannot_log_in(api):
    assert log_in(api, UserFactory(is_active=False)).status_code == 401


def test_renewing_a_password_hash_ends_no_token(api, user, settings):
    token = tokens.issue(user).text
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher", *settings.PASSWORD_HASHERS]
    log_in(api, user)
    user.refresh_from_db()
    assert user.password.startswith("argon2")
    assert works(api, token)


def test_good_logins_are_not_limited(api, user):
    assert {log_in(api, user).status_code for _ in range(15)} == {200}


def test_guessing_stops_the_guesser_and_not_the_owner(api, user):
    for number in range(10):
        assert log_in(api, user, "guess", f"2001:db8::{number}").status_code == 401
    assert log_in(api, user, address="2001:db8::ff").status_code == 429
    assert log_in(api, user).status_code == 200
