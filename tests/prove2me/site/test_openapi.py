import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from django.urls import get_resolver
from drf_spectacular.drainage import GENERATOR_STATS
from hypothesis import HealthCheck, Phase, given, settings, strategies
from playwright.sync_api import expect

from prove2me.accounts import tokens
from prove2me.site import openapi
from tests import contract
from tests.processes import eventually
from tests.test_permissions import API, ROWS, routes, world  # noqa: F401

DOCUMENT = openapi.schema()
OPERATIONS = [(method, path) for method, path, _ in openapi.operations(DOCUMENT)]


def test_it_is_valid_public_and_has_every_route(api):
    document = api().get("/schema").json()
    schemathesis.openapi.from_dict(document).validate()
    assert not GENERATOR_STATS
    served = {(method, re.sub(r"<\w+:(\w+)>", r"{\1}", route)) for method, route in routes(get_resolver().url_patterns)}
    declared = {(method, f"{API}{path[1:]}") for method, path, each in openapi.operations(document) if each["summary"]}
    assert served - declared == {("GET", f"{API}schema"), ("GET", f"{API}docs")}


def test_threads_that_ask_at_once_make_it_once(monkeypatch):
    made, generate = [], openapi.SchemaGenerator.get_schema
    monkeypatch.setattr(
        openapi.SchemaGenerator, "get_schema", lambda *args, **options: made.append(1) or generate(*args, **options)
    )
    openapi._generate.cache_clear()
    with ThreadPoolExecutor(8) as pool:
        assert all(each == DOCUMENT for each in pool.map(lambda _: openapi.schema(), range(8)))
    assert len(made) == 1


@pytest.fixture(scope="module")
def fuzzer():
    """The handler would otherwise close the connection that holds the world."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    fuzzer = schemathesis.openapi.from_dict(DOCUMENT)
    fuzzer.app = WSGIHandler()
    yield fuzzer
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def real_ids(world):  # noqa: F811
    """Random ids would end every request in a 404."""
    things = {"submission": world.sketch, "job": world.publication, "user": world.stranger, "key": world.api_key}
    return {f"{name}_id": str(each.pk) for name, each in (vars(world) | things).items() if hasattr(each, "pk")}


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_no_request_is_a_fault_of_the_server(world, api, fuzzer, method, path):  # noqa: F811
    ids = real_ids(world) | {"slug": world.campaign.slug if path.startswith("/campaigns") else world.collection.slug}
    headers = {"Authorization": f"Bearer {tokens.issue(world.owner).text}"}
    operation = fuzzer[path][method]
    modes = list(schemathesis.GenerationMode) if "requestBody" in operation.definition.raw or operation.query else []
    cases = strategies.one_of([operation.as_strategy(mode) for mode in modes] or [operation.as_strategy()])

    @settings(
        max_examples=6,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases)
    def fuzz(case):
        case.path_parameters = {name: ids.get(name, ids["theorem_id"]) for name in re.findall(r"{(\w+)}", path)}
        for part in (case.body, case.query):
            if isinstance(part, dict):
                part |= {name: ids[name] for name in part.keys() & ids.keys()}
        with transaction.atomic():
            reply = case.call(headers=headers)
            transaction.set_rollback(True)
        assert reply.status_code < 500, reply.text
        contract.check(
            method,
            f"/{API}{case.formatted_path[1:]}",
            reply.status_code,
            reply.headers.get("content-type", [""])[0],
            reply.content,
        )

    fuzz()


def test_the_page_loads_nothing_from_elsewhere(browser, live):
    page, loaded = browser(), []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto("/api/v1/docs")
    operation = page.get_by_text("Queue a definition.")
    expect(page.locator(".opblock").first).to_be_visible()
    # Swagger UI draws a list of 150 rows or more only as far as it is scrolled.
    eventually(lambda: operation.count() or page.mouse.wheel(0, 300))
    operation.click()
    expect(page.get_by_text("definition_name").first).to_be_visible()
    assert all(url.startswith((live.url, "data:")) for url in loaded)
