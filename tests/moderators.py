"""A moderator in the admin, without a browser."""

from django.test import Client
from django.urls import reverse

from prove2me.moderation.records import page_of
from tests.documents import Document


class Desk:
    def __init__(self, user):
        self.user, self.client = user, Client(headers={"Accept": "text/html"})
        self.client.force_login(user)

    def path(self, subject, action):
        """`subject` is a record, or a model for an action on its list."""
        if isinstance(subject, type):
            return f"{reverse(f'admin:{subject._meta.app_label}_{subject._meta.model_name}_changelist')}do/{action}/"
        return f"{page_of(subject).removesuffix('change/')}do/{action}/"

    def offered(self, record):
        return set(self.client.get(page_of(record)).context["offered"])

    def use(self, subject, action, **values):
        return self.client.post(self.path(subject, action), {"reason": "It had to be."} | values)

    def decide(self, proposal, decision="approve", **values):
        shown = Document(self.client.get(page_of(proposal)).text).hidden_fields
        return self.client.post(page_of(proposal), shown | {"decision": decision} | values)


def refusal(reply):
    """The text of a form's errors."""
    assert reply.status_code == 400
    return " ".join(error for errors in reply.context["form"].errors.values() for error in errors)
