"""An action is a button in the admin. It asks for a reason, calls one of the product's functions, and is logged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, QuerySet

from prove2me.accounts.models import User
from prove2me.accounts.moderation import has_say_over
from prove2me.moderation.models import LogContext

MAX_REASON = 5_000
# What records call the account whose work they are, and the page on which they stand.
AUTHOR_COLUMNS = ("author", "creator", "captain", "editor", "rater", "account", "owner")
PLACE_COLUMNS = ("mission", "collection", "theorem")

Values = dict[str, Any]


class Prose(forms.CharField):
    """Text from a box of several lines, where browsers end each with CRLF."""

    def __init__(self, *, rows: int = 3, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class IdField(forms.ModelChoiceField[Any]):
    """For one of `rows`, each of which is a `noun`. Names are not unique, and a select box would list them all."""

    def __init__(self, rows: QuerySet[Any], noun: str, **options: Any) -> None:
        unknown = {"invalid_choice": f"No {noun} has this id: copy it from the {noun}'s page."}
        options.setdefault("help_text", f"The {noun}'s id.")
        super().__init__(rows, widget=forms.TextInput, error_messages=unknown, **options)


class ReasonForm(forms.Form):
    reason = Prose(max_length=MAX_REASON, help_text="Other moderators read this in the log. Do not repeat a secret.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"] = self.fields.pop("reason")


@dataclass(frozen=True)
class ModeratorAction:
    """Use it as a decorator, on a method of a `Records` class whose docstring tells the moderator what will happen."""

    label: str
    form: type[ReasonForm] = ReasonForm
    when: Callable[[Any], object] = lambda row: True
    """Whether to offer it on this record."""
    allowed: Callable[[User, Any], bool] = lambda moderator, row: True
    """Whether to offer it to this moderator. The function that it calls still decides."""
    initial: Callable[[Any], Values] = lambda row: {}
    shows: str = ""
    """A template that shows the record above the form. The action is refused if the record's `digest` changes."""
    admin_only: bool = False
    on_list: bool = False
    """It needs no record: its method takes none, and returns the one to log."""
    before: Callable[[User, Any, Values], None] | None = None
    """Runs first, outside the transaction."""

    do_not_call_in_templates = True

    def __call__(self, method: Callable[..., Any]) -> Callable[..., Any]:
        vars(method)["moderator_action"] = self
        return method


def has_say_over_author(moderator: User, row: Any) -> bool:
    return has_say_over(moderator, row.author)


def log(moderator: User, subject: Model, deed: str, reason: str = "") -> None:
    entry = LogEntry.objects.create(
        user=moderator,
        content_type=ContentType.objects.get_for_model(subject),
        object_id=str(subject.pk),
        object_repr=str(subject)[:200],
        action_flag=CHANGE,
        change_message=f"{deed}: {reason}" if reason else deed,
    )
    context = LogContext(entry=entry, author=subject if isinstance(subject, User) else _first(subject, AUTHOR_COLUMNS))
    context.place = _first(subject, PLACE_COLUMNS)
    context.save()


def _first(subject: Model, columns: tuple[str, ...]) -> Any:
    return next((getattr(subject, name) for name in columns if getattr(subject, f"{name}_id", None)), None)


def unname(subject: Model) -> None:
    """Leave only its id in the log, since its name may be the very text that was taken down."""
    entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(subject), object_id=subject.pk)
    entries.update(object_repr=str(subject.pk))
