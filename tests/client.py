import json

from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from prove2me.accounts import credentials, tokens
from tests import contract


class ApiClient:
    """Calls the API in this process. Paths are relative to /api/v1; a body is JSON, unless it is bytes or a `form`."""

    def __init__(self, user=None, *, agent=False, token=None):
        if user:
            token = tokens.issue(user, credentials.create_api_key(user).key if agent else None).text
        self.django = Client(headers={"Authorization": f"Bearer {token}"} if token else {})

    def request(self, method, path, body=None, *, form=None, content_type="application/json", **options):
        if form is not None:
            body, content_type = encode_multipart(BOUNDARY, form), MULTIPART_CONTENT
        elif not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body, default=str)
        reply = self.django.generic(method, f"/api/v1{path}", body, content_type, **options)
        contract.check(
            method, reply.request["PATH_INFO"], reply.status_code, reply.get("Content-Type", ""), reply.content
        )
        return reply

    def get(self, path, query=None, **options):
        return self.request("GET", path, query_params=query, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.request("PUT", path, body, **options)

    def patch(self, path, body=None, **options):
        return self.request("PATCH", path, body, **options)

    def delete(self, path, body=None, **options):
        return self.request("DELETE", path, body, **options)
