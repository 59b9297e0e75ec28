"""Lean source as HTML. The colours are in static/prove2me/text.css."""

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from prove2me.text import cache

# Longer source is shown without colours.
MAX_LENGTH = 100_000

_lexer = get_lexer_by_name("lean4", stripnl=False)


def lines(source: str, *, coloured: bool = True) -> list[SafeString]:
    """One piece of HTML for each line, numbered as Lean numbers them."""
    # Pygments would take a lone carriage return for the end of a line.
    source = source.replace("\r", "").removesuffix("\n") + "\n"
    html = _coloured(source) if coloured and len(source) <= MAX_LENGTH else str(escape(source))
    return [mark_safe(line) for line in html.split("\n")[:-1]]  # noqa: S308


def block(source: str, *, coloured: bool = True) -> SafeString:
    code = mark_safe("\n".join(lines(source.strip("\r\n"), coloured=coloured)))  # noqa: S308
    return format_html('<pre class="lean" tabindex="0"><code>{}</code></pre>', code)


@cache.once
def _coloured(source: str) -> str:
    return highlight(source, _lexer, HtmlFormatter(nowrap=True, classprefix="t-"))
