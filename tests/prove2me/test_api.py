"""The conventions, on routes made for the purpose."""

import uuid
from typing import Annotated, NotRequired, TypedDict

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from prove2me.accounts.models import User
from prove2me.api.fields import ChoiceField, TextFileField, WaitField
from prove2me.api.inputs import many
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import PublicView
from prove2me.errors import NotFound
from prove2me.site.urls import handler400, handler404, handler500  # noqa: F401
from tests.factories import UserFactory

pytestmark = pytest.mark.urls(__name__)


class Part(TypedDict):
    name: str


class Body(TypedDict):
    text: Annotated[str, TextFileField()]
    parts: NotRequired[Annotated[list[Part], many(Part)]]


class Filters(TypedDict):
    colour: Annotated[str, ChoiceField(["red", "green"], default="red")]
    wait: Annotated[int, WaitField()]


class Row(Schema):
    id = serializers.UUIDField()


class Echo(PublicView):
    @operation("Echo the query.")
    def get(self, query: Filters):
        return Response(query)

    @operation("Echo the body.")
    def post(self, body: Body):
        return Response(body)

    patch = post


class Rows(PublicView):
    pagination_class = paging("rows", 2, 3)

    @operation("List rows.", page=Row)
    def get(self, box_id=None):
        return self.page(User.objects.order_by("trust"))


class Broken(PublicView):
    @operation("Fail.")
    def get(self, row_id=None):
        raise NotFound if row_id else RuntimeError("internal detail")


urlpatterns = [
    path("api/v1/echo", Echo.as_view()),
    path("api/v1/rows", Rows.as_view()),
    path("api/v1/boxed/<int:box_id>", Rows.as_view(pagination_class=paging("rows", 2, 3, parent="box_id"))),
    path("api/v1/broken", Broken.as_view()),
    path("api/v1/rows/<uuid:row_id>", Broken.as_view()),
]


def test_post_keeps_text_as_sent_and_warns_of_unknown_keys(api):
    warning = "Ignored unknown keys: other. This route takes: text, parts."
    assert api().post("/echo", {"text": " α\r\n😀 ", "other": 1}).json() == {"text": " α\r\n😀 ", "warning": warning}
    assert len(api().post("/echo", {"text": "a", **{f"{n}" * 200: 1 for n in range(500)}}).content) < 3000


def test_text_may_come_as_a_file(api):
    def send(content):
        return api().post("/echo", form={"text": SimpleUploadedFile("a.lean", content)}).json()

    assert send(" α\r\n".encode()) == {"text": " α\r\n"}
    assert "not UTF-8 at byte 1" in send(b"a\xff")["error"]
    assert list(send(b"a\0")["fields"]) == ["text"]


def test_validation_names_each_field(api):
    reply = api().post("/echo", {"text": 1, "parts": [{"name": "a"}, {}]}).json()
    assert reply["fields"] == {"text": ["Must be a string."], "parts.1.name": ["This field is required."]}


@pytest.mark.parametrize("body", [None, {}, {"text": "a", "other": 1}])
def test_patch_refuses_nothing_or_unknown_keys(api, body):
    reply = api().patch("/echo", body)
    assert reply.status_code == 400
    assert "allowed keys are text, parts" in reply.json()["error"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (rb'{"text": "\alpha"}', "position 10"),
        (rb'{"text": "\alpha"}', "backslashes must be doubled"),
        (rb'{"text": "a", "other": [{"\u0000": 1}]}', "NUL"),
        (rb'{"text": "\ud83d"}', "lone surrogate"),
        (b'{"text": "\xff"}', "not UTF-8"),
        (b'{"text": NaN}', "NaN"),
        (b"[]", "JSON object"),
        (b"null", "JSON object"),
        pytest.param(b"[" * 100_000, "Invalid JSON", id="deep"),
    ],
)
def test_a_bad_body_is_explained(api, body, words):
    reply = api().post("/echo", body)
    assert reply.status_code == 400
    assert words in reply.json()["error"]


def test_nul_is_refused_in_queries_and_forms(api):
    assert api().get("/echo", {"other": "\0"}).json()["code"] == "invalid_character"
    assert api().post("/echo", form={"text": "a", "other": "\0"}).json()["code"] == "invalid_character"


def test_query_parameters(api):
    assert api().get("/echo", {"wait": 999, "colour": ""}).json() == {"colour": "red", "wait": 60}
    assert "red, green" in api().get("/echo", {"colour": "blue"}).json()["error"]
    assert api().get("/echo", {"wait": -1}).status_code == 400
    assert "color" in api().get("/echo", {"color": "red"}).json()["warning"]


def test_pages_are_clamped_and_in_total_order(api):
    rows = [{"id": key} for key in sorted(str(user.id) for user in UserFactory.create_batch(5))]
    assert api().get("/rows").json() == {"rows": rows[:2], "total": 5}
    boxed = api().get("/boxed/7", {"limit": 99, "offset": 1}).json()
    assert boxed == {"rows": rows[1:4], "pagination": {"limit": 3, "offset": 1, "total": 5}, "box_id": 7}
    for query in ({"limit": 0}, {"limit": "x"}, {"offset": -1}, {"offset": 10**30}):
        assert api().get("/rows", query).status_code == 400


def test_absent_and_malformed_ids_and_trailing_slashes_look_alike(api):
    replies = [api().get(route) for route in (f"/rows/{uuid.uuid4()}", "/rows/nonsense", "/rows/")]
    assert {(reply.status_code, reply.content) for reply in replies} == {(404, replies[0].content)}


def test_every_failure_has_the_error_form(api, settings, mailoutbox):
    settings.ADMINS = [("Root", "root@example.org")]
    client = api()
    client.django.raise_request_exception = False
    for status, reply in [
        (400, client.get("/echo", headers={"Host": "elsewhere.example"})),
        (400, client.post("/echo", b"x", content_type="multipart/form-data")),
        (405, client.delete("/echo", headers={"Accept": "text/html"})),
        (415, client.post("/echo", b"text=a", content_type="application/x-www-form-urlencoded")),
        (500, client.get("/broken")),
    ]:
        assert (reply.status_code, reply.json().keys()) == (status, {"error", "code"})
        assert "internal detail" not in reply.json()["error"]
    assert ["internal detail" in letter.body for letter in mailoutbox] == [True]
