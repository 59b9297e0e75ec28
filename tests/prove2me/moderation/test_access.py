"""Opens every list and record of the admin, in the world of `tests/test_permissions.py`."""

import importlib

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from prove2me.moderation.records import Records, page_of
from tests.documents import Document
from tests.factories import UserFactory
from tests.moderators import Desk
from tests.permissions import MARKER
from tests.test_permissions import world  # noqa: F401
from theorems.models import Theorem

ADMINS = admin.site._registry

MODERATORS_ACTIONS = {
    "Campaign": {"create", "edit", "attach", "close", "reopen", "delete"},
    "Claim": {"take_down"},
    "Collection": {"create", "take_down"},
    "Comment": {"take_down", "take_down_all"},
    "DescriptionVersion": {"take_down"},
    "Entry": {"backdate", "remove"},
    "Field": {"take_down"},
    "Job": {"cancel"},
    "Lesson": {"withdraw", "restore", "take_down"},
    "Milestone": {"take_down"},
    "Mission": {"unlist", "relist", "change_captain", "take_down_description", "take_down_name"},
    "Rating": {"take_down"},
    "Resource": {"take_down", "take_down_all"},
    "Submission": {"deprecate", "restore", "take_down_explanation", "take_down_attempt"},
    "Suggestion": {"take_down"},
    "Theorem": {"audit", "describe", "deprecate", "restore", "take_down_labels", "take_down_readback"},
    "User": {"suspend", "reinstate", "take_down_avatar", "take_down_profile", "take_down_username"},
}


def list_of(model):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")


def actions_of(records):
    return {
        name: each.moderator_action for name, each in vars(type(records)).items() if hasattr(each, "moderator_action")
    }


def test_moderators_have_exactly_these_actions():
    assert all(isinstance(records, Records) for records in ADMINS.values())
    granted = {
        model.__name__: {name for name, action in actions_of(records).items() if not action.admin_only}
        for model, records in ADMINS.items()
    }
    assert {model: names for model, names in granted.items() if names} == MODERATORS_ACTIONS


def test_a_migration_makes_the_group(db):
    Group.objects.all().delete()
    importlib.import_module("prove2me.accounts.migrations.0002_moderators").create_group(apps, None)
    assert Group.objects.get().name == "Moderators"


def test_nobody_else_gets_in(world, api):  # noqa: F811
    for client in (Client(), Desk(world.owner).client):
        for path in ("/admin/", *map(list_of, ADMINS), Desk(world.owner).path(world.stranger, "suspend")):
            for reply in (client.get(path), client.post(path, {"reason": "None."})):
                assert reply["Location"].startswith("/admin/login/")
    assert Client().get("/admin", follow=True).redirect_chain[-1][0] == "/login?next=/admin/"
    assert Desk(world.owner).client.get("/admin/", follow=True).status_code == 403


@pytest.mark.parametrize("model", ADMINS, ids=lambda model: model.__name__)
@pytest.mark.parametrize("role", ["moderator", "admin"])
def test_no_page_shows_private_work_or_edits_a_record(world, api, model, role):  # noqa: F811
    desk = Desk(UserFactory(**{role: True}))
    # What was sent in for review is meant for moderators.
    submitted = {"Proposal", "Review"}
    paths = [list_of(model), f"{list_of(model)}?q={world.owner.pk}"]
    for row in model.objects.order_by("-pk")[:12]:
        paths += [page_of(row), page_of(row).replace("/change/", "/history/")]
        paths += [desk.path(row, name) for name, action in actions_of(ADMINS[model]).items() if not action.on_list]
        # The review page is a form, and comes back with its errors.
        assert desk.client.post(page_of(row), {}).status_code in {302, 400 if model.__name__ == "Proposal" else 403}
        assert desk.client.post(page_of(row).replace("/change/", "/delete/"), {"post": "yes"}).status_code in {302, 403}
    assert desk.client.get(f"{list_of(model)}add/").status_code == 403
    for path in paths:
        reply = desk.client.get(path)
        assert reply.status_code in {200, 302, 403, 404}, path
        shown = {secret for secret in world.secrets if secret in reply.text.lower() and secret not in path}
        assert not shown or model.__name__ in submitted, path
        assert len([tag for tag, _ in Document(reply.text).elements if tag == "option"]) < 10, path
    with CaptureQueriesContext(connection) as queries:
        assert desk.client.get(list_of(model)).status_code == 200
    assert len(queries) <= 16


def test_a_proposal_shows_only_while_it_is_in_review(world, desk):  # noqa: F811
    hidden = [world.proposal, world.ready_proposal, world.mission.proposal]
    assert [desk.client.get(page_of(each)).status_code for each in hidden] == [302] * 3
    assert MARKER in desk.client.get(page_of(world.waiting_mission.proposal)).text


def test_a_hidden_column_cannot_be_probed(world, desk):  # noqa: F811
    accounts = list_of(type(world.owner))
    for query in ("email__startswith=u", "password__contains=a", "country=x"):
        assert desk.client.get(f"{accounts}?{query}").status_code == 400
    assert world.owner.email not in desk.client.get(page_of(world.owner)).text
    assert desk.client.get(f"{accounts}?q={world.owner.email}").context["cl"].result_count == 0
    assert Desk(UserFactory(admin=True)).client.get(f"{accounts}?q={world.owner.email}").context["cl"].result_count == 1
    assert [each.name for each in desk.client.get(f"{list_of(Theorem)}?q=open claim").context["cl"].result_list] == [
        "open_claim"
    ]


def test_a_nul_in_an_address_is_a_bad_request(desk):
    theorems = list_of(Theorem)
    for path in ("?status__exact=%00", "?q=%00", "%00/change/", "%00/history/", "%00/do/audit/"):
        assert desk.client.get(theorems + path).status_code == 400
