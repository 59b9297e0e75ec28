"""The base classes of all routes."""

from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from prove2me.accounts.models import User
from prove2me.accounts.tokens import Access
from prove2me.api.filters import FilterSet
from prove2me.api.operations import Operation
from prove2me.api.paging import Paging
from prove2me.api.parsers import FormParser, JsonParser, refuse_unstorable
from prove2me.api.throttling import AccountThrottle


class ApiView(APIView):
    """A route that needs an access token. Each handler is an `@operation` that calls one function, and replies."""

    parser_classes = [JsonParser, FormParser]
    throttle_classes = [AccountThrottle]
    filterset_class: ClassVar[type[FilterSet] | None] = None
    pagination_class: ClassVar[type[Paging] | None] = None
    operation: Operation

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def access(self) -> Access:
        return cast(Access, self.request.auth)

    @property
    def is_agent(self) -> bool:
        return self.access.is_agent

    def reply(self, subject: object, *, status: int | None = None, **extra: Any) -> Response:
        """Shows `subject` as the operation's `reply`."""
        assert self.operation.reply
        shown = self.operation.reply(subject, context={"request": self.request}).data
        return Response({**shown, **extra}, status=status or self.operation.statuses[0])

    def page(self, rows: QuerySet[Any], **extra: Any) -> Response:
        """Filters and pages `rows`, and shows each as the operation's `page`."""
        assert self.operation.page
        assert self.pagination_class
        paginator, found = self.pagination_class(), DjangoFilterBackend().filter_queryset(self.request, rows, self)
        chosen = paginator.paginate_queryset(found, self.request, self)
        shown = self.operation.page(chosen, many=True, context={"request": self.request}).data
        response = paginator.get_paginated_response(shown)
        response.data |= extra
        return response

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        refuse_unstorable(kwargs, "The path")
        refuse_unstorable(list(request.query_params.lists()), "The query string")
        super().initial(request, *args, **kwargs)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        """JSON whatever `Accept` says, where DRF would answer 406."""
        return JSONRenderer(), JSONRenderer.media_type


class PublicView(ApiView):
    """A route for anyone. It ignores the Authorization header, so that a stale token cannot get in its way."""

    authentication_classes = []
    permission_classes = []
