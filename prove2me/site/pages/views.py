"""The base classes of all pages."""

from collections.abc import Sequence
from typing import Any, ClassVar
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.views import View

from prove2me import waiting
from prove2me.accounts.models import User
from prove2me.api.inputs import Values, validate
from prove2me.api.paging import Row, in_stable_order
from prove2me.api.parsers import refuse_unstorable
from prove2me.api.validation import filled
from prove2me.digests import digest_of
from prove2me.errors import ApiError, Conflict, NotFound
from prove2me.site.pages import failures, marks

MAX_PAGE = 10**6
EDITED_MEANWHILE = "This was edited elsewhere after you opened it. Save again to replace that edit with yours."


def page_of_rows(rows: Sequence[Any], total: int, number: int, size: int) -> Page[Any]:
    """For rows that were already cut to one page, as a search cuts them."""
    return Page(rows, number, Paginator(range(total), size))


class PageView(View):
    """Shows public work to anyone, if the operator allows it, and private work to its audience."""

    template: ClassVar[str]

    @property
    def reader(self) -> User | None:
        return self.request.user if isinstance(self.request.user, User) else None

    @property
    def user(self) -> User:
        assert self.reader
        return self.reader

    def needs_login(self) -> bool:
        return not settings.PUBLIC_READING

    def after_login(self) -> str:
        return self.request.get_full_path()

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if self.needs_login() and not self.reader:
            return redirect_to_login(self.after_login())
        try:
            refuse_unstorable([kwargs, *request.GET.lists(), *request.POST.lists()], "The request")
            response = super().dispatch(request, *args, **kwargs)
        except ApiError as error:
            response = failures.refusal(request, error)
        # Or the Back button would show an old status, and private work after logging out.
        patch_cache_control(response, no_store=True)
        return response

    def show(self, *, status: int = 200, awaited: UUID | None = None, **context: Any) -> HttpResponse:
        """`awaited` is the id of unfinished work. The page then updates itself once that has finished."""
        html = render_to_string(f"pages/{self.template}.html", context | {"unfinished": bool(awaited)}, self.request)
        response = HttpResponse(marks.fill(self.reader, html), status=status)
        return waiting.hold(response, awaited) if awaited else response

    def done(self, news: str, to: str, *ids: UUID) -> HttpResponse:
        """Leads to an address, or to a route with its ids. That page shows the news."""
        messages.success(self.request, news)
        return redirect(to, *ids)

    def query(self, shape: type[Values], **instead: str) -> Values:
        return validate(shape, filled(self.request.GET.dict() | instead))

    def page_number(self, key: str = "page") -> int:
        try:
            return min(max(int(self.request.GET.get(key, "1")), 1), MAX_PAGE)
        except ValueError:
            return 1

    def paged(self, rows: QuerySet[Row], size: int = 20, key: str = "page") -> Page[Row]:
        return self.page_of(in_stable_order(rows), size, key)

    def page_of(self, rows: Any, size: int, key: str) -> Page[Any]:
        """Each list on a page has its own `key` in the query, which is also the id of its section."""
        page = Paginator(rows, size).get_page(self.page_number(key))
        page.key = key  # type: ignore[attr-defined]
        return page


class PersonalPage(PageView):
    def needs_login(self) -> bool:
        return True


class Action(PersonalPage):
    """A button. It leads back to the page that it stands on, which tells what came of it."""

    stands_on: ClassVar[tuple[str, ...]]
    """That page's route, and then the ids that it takes from the button's own address."""

    def act(self, *args: Any, **kwargs: Any) -> HttpResponse:
        raise NotImplementedError

    def origin(self) -> str:
        route, *ids = self.stands_on
        return reverse(route, args=[self.kwargs[each] for each in ids])

    @property
    def seen(self) -> str:
        """The digest of what that page showed."""
        return self.request.POST.get("digest", "")

    def after_login(self) -> str:
        return self.origin()

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return self.act(**kwargs)
        except NotFound:
            raise
        except ApiError as error:
            messages.error(request, failures.wording(error))
            return redirect(self.origin())

    def done(self, news: str, to: str = "", *ids: UUID) -> HttpResponse:
        return super().done(news, to or self.origin(), *ids)


class FormPage(PageView):
    """The form says how it looks, and the API's schema what is valid. A refusal keeps what was typed."""

    form: ClassVar[type[forms.Form]]
    schema: ClassVar[type[Any]]

    def submit(self, **values: Any) -> HttpResponse:
        raise NotImplementedError

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        return self.show(form=form, status=status)

    def initial(self) -> dict[str, Any]:
        """What the form edits. If that changes while the form is open, the first try to save is refused."""
        return {}

    def body_of(self, form: forms.Form) -> dict[str, Any]:
        """What a client would send to the API."""
        return {key: value for key, value in form.cleaned_data.items() if value}

    def show(self, *, status: int = 200, **context: Any) -> HttpResponse:
        return super().show(status=status, digest=digest_of(self.initial()), **context)

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return self.show_form(self.form(initial={"email": request.GET.get("email")} | self.initial()))

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form = self.form(request.POST)
        if not form.is_valid():
            return self.show_form(form, 400)
        try:
            if request.POST.get("digest") not in (None, digest_of(self.initial())):
                raise Conflict("edited_meanwhile", EDITED_MEANWHILE)
            return self.submit(**validate(self.schema, self.body_of(form)))
        except NotFound:
            raise
        except ApiError as error:
            for path, faults in (error.extra.get("fields") or {"": failures.wording(error)}).items():
                name = path.partition(".")[0]
                form.add_error(name if name in form.fields else None, faults)
            # 401 would promise a way of authenticating that a form does not have.
            return self.show_form(form, 400 if error.status == 401 else error.status)
