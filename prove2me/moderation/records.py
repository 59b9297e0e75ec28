"""The base of every admin class. Nothing is edited through Django's forms, so the product's rules always hold."""

import copy
import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, TypeVar, cast
from uuid import UUID

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from prove2me import filters, typed
from prove2me.accounts.models import User
from prove2me.digests import digest_of, require_unchanged
from prove2me.errors import ApiError
from prove2me.moderation.actions import ModeratorAction, Values, log, unname

Row = TypeVar("Row", bound=Model)

MAX_LISTED = 10_000


def moderator_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def page_of(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def link(row: Model) -> SafeString:
    return format_html('<a href="{}">{}</a>', page_of(row), row)


def list_link(label: str, model: type[Model], key: object) -> SafeString:
    """To the records of `model` that have `key` in one of their `id_columns`."""
    listing = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    return format_html('<a href="{}?q={}">{}</a>', listing, key, label)


def prose_field(heading: str, column: str) -> Callable[[Any, Model], str]:
    """For a record's `fields`: a column of Markdown, as readers see it."""
    return admin.display(lambda records, row: filters.prose(getattr(row, column)), description=heading)


def list_field(heading: str, label: str, model: type[Model]) -> Callable[[Any, Model], str]:
    """For a record's `fields`: a link to the records of `model` that belong to it."""
    return admin.display(lambda records, row: list_link(label, model, row.pk), description=heading)


def site_page(route: str, column: str = "pk") -> Callable[[Any, Model], str]:
    """For a record's `view_on_site`: the page that its readers see."""
    return lambda records, row: reverse(route, args=[getattr(row, column)])


class BoundedPaginator(Paginator[Any]):
    """Counting a million rows takes longer than showing a page of them."""

    @cached_property
    def count(self) -> int:
        return cast(QuerySet[Any], self.object_list).order_by().values("pk")[:MAX_LISTED].count()


class ReadOnly:
    """The site lets only moderators in."""

    model: Any
    rows: ClassVar[QuerySet[Any] | None] = None
    """What they see, if not every row."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return (self.model._default_manager if self.rows is None else self.rows).all()

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


class Table(ReadOnly, admin.TabularInline[Any, Any]):
    """Rows that belong to a record, shown on its page."""

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields


class Records(ReadOnly, admin.ModelAdmin[Row]):
    """A list and a page for each record. Methods that are decorated with a `ModeratorAction` become buttons.

    One that erases text has a name that starts with `take_down`.
    """

    id_columns: ClassVar[tuple[str, ...]] = ()
    """Searching for a UUID finds the rows that have it in one of these."""

    change_form_template = "moderation/record.html"
    change_list_template = "moderation/list.html"
    list_per_page = 50
    paginator = BoundedPaginator
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    sortable_by = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Row | None = None) -> Any:
        return self.get_fields(request, obj)

    def get_fields(self, request: HttpRequest, obj: Row | None = None) -> Any:
        """Never all of the model's, as Django would have it."""
        return self.fields or self.list_display

    def get_list_select_related(self, request: HttpRequest) -> Any:
        """The relations that the list shows. Django would follow every relation, and theirs too."""
        shown = [each.name for each in self.opts.fields if each.is_relation and each.name in self.list_display]
        return self.list_select_related or shown

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django would filter on any column, and so give away a hidden one letter by letter."""
        return lookup in {f"{column}__exact" for column in self.list_filter}

    def get_search_fields(self, request: HttpRequest) -> Any:
        return self.search_fields or self.id_columns

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Row], term: str
    ) -> tuple[QuerySet[Row], bool]:
        try:
            key = UUID(term.strip())
        except ValueError:
            return self.find(request, queryset, term) if term.strip() else queryset, False
        return queryset.filter(Q(pk__in=[]) | Q(*((each, key) for each in self.id_columns), _connector=Q.OR)), False

    def find(self, request: HttpRequest, rows: QuerySet[Row], words: str) -> QuerySet[Row]:
        return super().get_search_results(request, rows, words)[0] if self.search_fields else rows.none()

    def offered_actions(self, request: HttpRequest, row: Row | None = None) -> dict[str, ModeratorAction]:
        """Those on offer, by their methods' names: on a record, or with none on the list."""
        found: dict[str, ModeratorAction] = {
            name: each.moderator_action for name, each in vars(type(self)).items() if hasattr(each, "moderator_action")
        }
        return {
            name: action
            for name, action in found.items()
            if (row is not None and action.when(row) if not action.on_list else row is None)
            and (moderator_of(request).is_admin or not action.admin_only)
            and action.allowed(moderator_of(request), row)
        }

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.action_view)
        return [path("do/<slug:name>/", view), path("<object_id>/do/<slug:name>/", view), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        title = str(self.opts.verbose_name_plural).capitalize()
        context = {"title": title, "offered": self.offered_actions(request), "max_listed": MAX_LISTED}
        return super().changelist_view(request, context | (extra_context or {}))

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context |= {
            "title": str(self.opts.verbose_name).capitalize(),
            "offered": self.offered_actions(request, kwargs["obj"]),
        }
        return super().render_change_form(request, context, *args, **kwargs)

    def action_view(self, request: HttpRequest, name: str, object_id: str | None = None) -> HttpResponse:
        row = self.get_object(request, object_id) if object_id else None
        if object_id and row is None:
            return self.too_late(request, "There is no such record: another moderator may have taken it down.", 404)
        action = self.offered_actions(request, row).get(name)
        if action is None:
            why = "You cannot do that to this record. It may need an admin, or someone may have done it already."
            return self.too_late(request, why, 403, original=row)
        method, initial = getattr(self, name), action.initial(row)
        form = action.form(request.POST if request.method == "POST" else None, initial=initial)
        # Of what the form starts from, so that one moderator's edit does not overwrite another's unseen.
        digest = cast(Any, row).digest if action.shows else digest_of(initial)
        if form.is_valid():
            try:
                require_unchanged(request.POST.get("digest", "" if action.shows else None), digest, "This")
                subject = self._use(moderator_of(request), action, method, row, form.cleaned_data)
            except ApiError as error:
                form.add_error(None, error.message)
            else:
                messages.success(request, f"{action.label}: done, and logged.")
                return redirect(self._after(request, subject))
        context = {"title": action.label, "original": row, "opts": self.opts, "form": form, "shows": action.shows}
        context |= {"effect": inspect.getdoc(method), "digest": digest, **self.admin_site.each_context(request)}
        return TemplateResponse(request, "moderation/action.html", context, status=400 if form.is_bound else 200)

    def too_late(
        self, request: HttpRequest, why: str, status: int, page: str = "moderation/too_late.html", **shown: Any
    ) -> HttpResponse:
        """Says why a form has nothing left to act on, and shows what was typed into it."""
        context = {"title": "Nothing was done", "opts": self.opts, "why": why, **self.admin_site.each_context(request)}
        context |= {"texts": typed.texts(typed.fields_of(request))} | shown
        return TemplateResponse(request, page, context, status=status)

    def _use(
        self, moderator: User, action: ModeratorAction, method: Callable[..., Any], row: Row | None, values: Values
    ) -> Model:
        if action.before:
            action.before(moderator, row, values)
        with transaction.atomic():
            # A copy, since deleting a row takes its id away.
            subject: Model = copy.copy(row) if row else method(moderator, values)
            if row:
                method(moderator, row, values)
            log(moderator, subject, action.label, values["reason"])
            if method.__name__.startswith("take_down"):
                unname(subject)
        return subject

    def _after(self, request: HttpRequest, subject: Model) -> str:
        if self.get_object(request, str(subject.pk)):
            return page_of(subject)
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
