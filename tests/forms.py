"""Forms as a browser sends them: with cookies, the page's CSRF token and its hidden fields."""

import re
from copy import deepcopy

from django.test import Client

from tests.documents import Document


def browser_of(user=None):
    client = Client(headers={"Accept": "text/html", "Origin": "http://testserver"}, enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


class Form:
    """The first form of a page that holds `mark`, such as its button's label."""

    def __init__(self, client, page, mark):
        page = client.get(page) if isinstance(page, str) else page
        html = next(each for each in re.findall(r"<form.*?</form>", page.text, re.DOTALL) if mark in each)
        self.client, form = client, Document(html)
        self.address = form.elements[0][1].get("action") or page.wsgi_request.get_full_path()
        self.fields = {}
        for _, field in form.elements:
            if field.get("type") == "hidden":
                self.fields.setdefault(field["name"], []).append(field.get("value", ""))

    def send(self, **typed):
        return self.client.post(self.address, self.fields | typed, follow=True)

    def double_click(self, **typed):
        """The browser drops the first reply, with its cookies."""
        cookies = deepcopy(self.client.cookies)
        self.client.post(self.address, self.fields | typed)
        self.client.cookies = cookies
        return self.send(**typed)
