import json

import pytest
from django.test import Client
from redis import Redis

from prove2me import redis
from prove2me.api.parsers import MAX_JSON_DEPTH, MAX_JSON_VALUES
from prove2me.api.validation import MAX_FAULTS_SHOWN
from tests.factories import UserFactory


def test_json_may_be_so_deep_and_no_deeper(api):
    def send(depth):
        return api().post("/refresh", {"refresh_token": "x", "more": json.loads("[" * depth + "1" + "]" * depth)})

    assert send(MAX_JSON_DEPTH - 1).json()["code"] == "invalid_refresh_token"
    assert f"over {MAX_JSON_DEPTH} deep" in send(MAX_JSON_DEPTH).json()["error"]


def test_json_may_hold_so_many_values_and_no_more(api):
    def send(count):
        return api().post("/refresh", {"refresh_token": "x", "more": [0] * (count - 2)})

    assert send(MAX_JSON_VALUES).json()["code"] == "invalid_refresh_token"
    assert (send(MAX_JSON_VALUES + 1).status_code, send(MAX_JSON_VALUES + 1).json()["code"]) == (413, "too_many_values")


def test_a_refusal_does_not_grow_with_the_faults(api, user):
    assert len(api(user).patch("/me", {"social_links": [1] * 1000}).json()["fields"]) <= MAX_FAULTS_SHOWN


def test_too_many_fields_are_named_as_the_cause(api, user, settings):
    fields = {f"f{number}": "" for number in range(settings.DATA_UPLOAD_MAX_NUMBER_FIELDS + 1)}
    assert api().post("/login", form=fields).json()["code"] == "too_many_fields"
    assert api(user).get("/me", fields).json()["code"] == "too_many_fields"
    assert Client().get("/search", fields).status_code == 413


def test_an_account_is_limited_across_its_tokens_and_may_read_when_it_may_not_write(api, user, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"requests_per_account": "3/60", "writes_per_account": "1/60"}
    assert [api(user).patch("/me", {"bio": "Hi"}).status_code for _ in range(2)] == [200, 429]
    allowed, refused = api(user).get("/me"), api(user, agent=True).get("/me")
    assert (allowed.status_code, refused.status_code) == (200, 429)
    assert 0 < int(refused["Retry-After"]) <= 60
    assert api(UserFactory()).get("/me").status_code == 200


def test_a_client_is_limited_without_an_account(api, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"requests_per_client": "1/60"}
    assert api().get("/me").status_code == 401
    refused = api().get("/me")
    assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
    assert int(refused["Retry-After"]) > 0
    assert api().get("/health").status_code == 200
    assert api().get("/me", REMOTE_ADDR="192.0.2.1").status_code == 401


@pytest.mark.parametrize(("path", "status"), [("/me", 200), ("/login", 503)])
def test_without_redis_only_guessable_routes_close(api, user, monkeypatch, tmp_path, path, status):
    client = api(user)
    monkeypatch.setattr(redis, "client", lambda: Redis(unix_socket_path=str(tmp_path / "gone"), retry=None))
    reply = client.get(path) if path == "/me" else client.post(path, {"email": user.email, "password": "x"})
    assert reply.status_code == status
