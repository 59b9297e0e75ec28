"""The base classes of all routes."""

from typing import Any, NoReturn, cast

from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict
from rest_framework.permissions import SAFE_METHODS
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from prove2me.accounts import rate_limits
from prove2me.accounts.models import User
from prove2me.accounts.tokens import Access
from prove2me.api.failures import as_api_error, headers_for
from prove2me.api.paging import Paging, window
from prove2me.api.parsers import FormParser, JsonParser, refuse_unstorable
from prove2me.api.validation import validate
from prove2me.errors import ApiError


class ApiView(APIView):
    """A route that needs an access token. A handler reads its input, calls one function, and shapes the reply."""

    parser_classes = [JsonParser, FormParser]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._known_parameters: list[str] = []

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def access(self) -> Access:
        return cast(Access, self.request.auth)

    @property
    def is_agent(self) -> bool:
        return self.access.is_agent

    def body(self, schema: type[Serializer[Any]]) -> dict[str, Any]:
        data = self.request.data
        # As a plain dict, or DRF would read a form's missing boolean as false and its empty text as missing.
        plain = data.dict() if isinstance(data, QueryDict) else data
        return validate(schema, plain, patch=self.request.method == "PATCH")

    def query(self, schema: type[Serializer[Any]]) -> dict[str, Any]:
        """The validated query parameters; an empty one counts as absent. Those that nobody reads get a warning."""
        self._known_parameters += schema().fields
        return validate(schema, {name: value for name, value in self.request.query_params.items() if value})

    def reply(self, schema: type[Serializer[Any]], subject: object, *, status: int = 200, **extra: Any) -> Response:
        return Response({**schema(subject, context={"request": self.request}).data, **extra}, status=status)

    def page(self, paging: Paging, schema: type[Serializer[Any]], rows: QuerySet[Any], **extra: Any) -> Response:
        bounds = self.query(paging.schema)
        shown = schema(window(rows, **bounds), many=True, context={"request": self.request}).data
        return Response({paging.key: shown, **paging.counts(rows.count(), **bounds), **extra})

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        refuse_unstorable(kwargs, "The path")
        refuse_unstorable(list(request.query_params.lists()), "The query string")
        super().initial(request, *args, **kwargs)

    def check_throttles(self, request: Request) -> None:
        if request.user.is_authenticated:
            account = str(request.user.pk)
            writes = {} if request.method in SAFE_METHODS else {"writes_per_account": account}
            rate_limits.throttle(requests_per_account=account, **writes)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type

    def http_method_not_allowed(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        allowed = ", ".join(self.allowed_methods)
        raise ApiError(405, "method_not_allowed", f"This route does not take {request.method}: use one of {allowed}.")

    def handle_exception(self, exc: Exception) -> Response:
        error = as_api_error(exc)
        if error is None:
            raise exc
        return Response(error.body, status=error.status, headers=headers_for(error))

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if isinstance(response, Response) and response.status_code < 300 and isinstance(response.data, dict):
            unknown = [name for name in request.query_params if name not in self._known_parameters]
            if unknown:
                known = ", ".join(self._known_parameters) or "none"
                warning = f"Ignored unknown query parameters: {', '.join(unknown)}. This route takes: {known}."
                response.data["warning"] = f"{response.data.get('warning', '')} {warning}".lstrip()
        return super().finalize_response(request, response, *args, **kwargs)


class PublicView(ApiView):
    """A route for anyone. It ignores the Authorization header, so that a stale token cannot get in its way."""

    authentication_classes = []
    permission_classes = []
