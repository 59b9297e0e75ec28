"""Filters that every template has without loading them. Their styles are in static/prove2me/text.css."""

from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from prove2me.text import budget, highlighting, markdown, plain_text

register = template.Library()


@register.filter("markdown")
def prose(text: str | None) -> SafeString:
    render = markdown.render if budget.afford(text or "") else markdown.as_typed
    return format_html('<div class="prose">{}</div>', render(text or ""))


@register.filter
def inline_markdown(text: str | None) -> SafeString:
    return markdown.render_inline(text or "")


@register.filter
def lean(source: str | None) -> SafeString:
    return highlighting.block(source or "", coloured=budget.afford(source or ""))


@register.filter
def plain(title: str | None) -> str:
    """For where no markup can stand, such as a tab's title."""
    return plain_text.of(markdown.render_inline(title or ""))


@register.filter
def checked(statement: str) -> SafeString:
    """Never shortened: only the numerals' types show that `2 - 3` is 0, or that `1 / n` rounds down."""
    return format_html('<div class="checked">{}</div>', lean(statement))


@register.filter
def code(subject: Any) -> str:
    """The Lean of a theorem, a definition or a draft of either."""
    return f"{subject.preamble.rstrip()}\n\n{subject.formal_statement}"
