"""Users' Markdown: as HTML that is safe to show, and as the links that it holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any
from uuid import UUID

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.token import Token

from prove2me.text import cache, formulas, highlighting

# Longer text is shown as it was typed, and has no links.
MAX_LENGTH = 100_000
# Short rows are padded and a link's definition is copied to each use, so a short text could ask for a huge page.
MAX_TABLE_CELLS = 5000
MAX_LINK_CHARACTERS = 2 * MAX_LENGTH
SNIPPET_MARGIN = 120

_BAR = re.compile(r"(?<!\\)\|")
_PAGES = {"theorem": "theorems", "definition": "theorems", "sketch": "submissions", "solution": "submissions"}
_REFERENCE = re.compile(
    rf"p2m:({'|'.join(_PAGES)})/([0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}})", re.IGNORECASE
)

_MATHML = """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace
    msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATHML_ATTRIBUTES = """accent accentunder columnspan depth display displaystyle form height largeop linethickness
    lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy style symmetric width"""
_HTML = "a blockquote br code em h3 h4 h5 h6 hr li ol p pre s span strong table tbody td th thead tr ul wbr"
# The parser lets no HTML through. This is a second wall, and the only one behind the formula converter.
_sanitiser = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split()},
    attributes={tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML.split()}
    | {"a": {"href", "title"}, "ol": {"start"}, "td": {"style"}, "th": {"style"}}
    | {"code": {"class"}, "span": {"class"}, "pre": {"class", "tabindex"}},
    filter_style_properties={"text-align", "justify-items", "padding-left", "padding-right", "color"}
    | {"border-left", "border-right", "border-top", "border-bottom"},
    url_schemes={"http", "https", "mailto"},
    link_rel="nofollow ugc noreferrer",
)


@dataclass(frozen=True)
class Link:
    href: str
    snippet: str

    @property
    def reference(self) -> tuple[str, UUID] | None:
        """The type and id in a well-formed `p2m:<type>/<uuid>`."""
        found = _REFERENCE.fullmatch(self.href)
        return (found[1].lower(), UUID(found[2])) if found else None


@cache.once
def render(text: str) -> SafeString:
    blocks = _parse(text)
    if blocks is None:
        return as_typed(text)
    return _sanitised(_documents.renderer.render(blocks, _documents.options, {}))


def as_typed(text: str) -> SafeString:
    return format_html("<pre>{}</pre>", text)


@cache.once
def render_inline(text: str) -> SafeString:
    """For a title: formulas and code. No link, since it often stands inside one, and `a*b*c` keeps its stars."""
    if len(text) > MAX_LENGTH:
        return format_html("{}", text)
    return _sanitised(_titles.renderInline(text))


def links(text: str) -> list[Link]:
    """In order, with repeats. Each snippet is the plain text round the link, within its paragraph."""
    return [link for block in _parse(text) or [] for link in _links_among(block.children or [])]


def _parse(text: str) -> list[Token] | None:
    """None for a text that is past the limits."""
    if len(text) > MAX_LENGTH:
        return None
    blocks = _documents.parse(text, {"cells": 0})
    attributes = (value for block in blocks for token in block.children or [] for value in token.attrs.values())
    return blocks if sum(len(str(value)) for value in attributes) <= MAX_LINK_CHARACTERS else None


def _small_table(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    if state.env["cells"] > MAX_TABLE_CELLS or not table(state, first, limit, True):
        return False
    if silent:
        return True
    end = next(filter(state.isEmpty, range(first, limit)), limit)
    state.env["cells"] += (end - first) * (state.src.count("|", state.bMarks[first], state.eMarks[first]) + 1)
    if state.env["cells"] > MAX_TABLE_CELLS:
        return False
    # A row's extra cells would be dropped, and the bars in `$|x|$` make some.
    widths = [len(_BAR.findall(state.getLines(row, row + 1, 0, False).strip().strip("|"))) for row in range(first, end)]
    return max(widths) <= widths[1] and table(state, first, limit, False)


def _links_among(tokens: Sequence[Token]) -> Iterator[Link]:
    pieces = [_plain(token) for token in tokens]
    paragraph, position, start, href = "".join(pieces), 0, 0, ""
    for token, piece in zip(tokens, pieces, strict=True):
        if token.type == "link_open":
            start, href = position, str(token.attrs["href"])
        elif token.type == "link_close":
            left, right = max(start - SNIPPET_MARGIN, 0), min(position, start + SNIPPET_MARGIN) + SNIPPET_MARGIN
            yield Link(href, "…" * (left > 0) + paragraph[left:right].strip() + "…" * (right < len(paragraph)))
        position += len(piece)


def _plain(token: Token) -> str:
    if token.type == "formula":
        return token.markup + token.content + token.markup
    return " " if token.type in {"softbreak", "hardbreak"} else token.content


def _sanitised(html: str) -> SafeString:
    return mark_safe(_sanitiser.clean(html))  # noqa: S308


def _formula(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return formulas.to_mathml(tokens[index].content, displayed=tokens[index].markup == "$$")


def _formula_in_line(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return formulas.to_mathml(tokens[index].content, displayed=False)


def _fence(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    if token.info.strip().lower() in {"lean", "lean4"}:
        return highlighting.block(token.content)
    return f'<pre tabindex="0"><code>{escape(token.content)}</code></pre>'


def _link(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    if reference := Link(str(tokens[index].attrs["href"]), "").reference:
        kind, target = reference
        tokens[index].attrs["href"] = f"/{_PAGES[kind]}/{target}"
        end = next(tokens[at] for at in range(index, len(tokens)) if tokens[at].type == "link_close")
        end.meta["mark"] = f'<span class="mark {_PAGES[kind]} {target}"></span>'
    return str(renderer.renderToken(tokens, index, *rest))


def _link_end(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """A page puts the status of a reference's target in place of its mark, for each reader."""
    return f"</a>{tokens[index].meta.get('mark', '')}"


def _heading(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """The first two levels belong to the page."""
    tokens[index].tag = f"h{min(int(tokens[index].tag[1]) + 2, 6)}"
    return str(renderer.renderToken(tokens, index, *rest))


def _parser(*without: str) -> MarkdownIt:
    # An image would tell its host who reads the page, so it is left as a link.
    parser = MarkdownIt("js-default", {"maxNesting": 12}).disable(["image", *without])
    return parser.use(formulas.plugin)


_documents = _parser()
# Only an address with `://` becomes a link by itself: `Nat.succ.ne` and `Sum.in` are names in Lean.
_documents.options["linkify"] = True
_documents.core.ruler.disable("linkify")
_documents.block.ruler.at("table", _small_table, {"alt": ["paragraph", "reference"]})
_documents.add_render_rule("formula", _formula)
_documents.add_render_rule("fence", _fence)
_documents.add_render_rule("link_open", _link)
_documents.add_render_rule("link_close", _link_end)
_documents.add_render_rule("heading_open", _heading)
_documents.add_render_rule("heading_close", _heading)

_titles = _parser("link", "autolink", "emphasis", "strikethrough")
_titles.add_render_rule("formula", _formula_in_line)
