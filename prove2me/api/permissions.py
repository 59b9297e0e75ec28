"""Who may call a route at all. Who may see or change one object is for the domain's functions to say."""

from collections.abc import Collection

from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView


class HumanOnly(IsAuthenticated):
    code = "human_only"
    message = "Only a person may take this step, not an agent: use a token from POST /login."
    methods: Collection[str] = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")

    def has_permission(self, request: Request, view: APIView) -> bool:
        return super().has_permission(request, view) and not (request.method in self.methods and request.auth.is_agent)  # type: ignore[union-attr]


class HumanOnlyToAdd(HumanOnly):
    """For a route on which an agent may still read and delete."""

    methods = ("POST", "PUT")
