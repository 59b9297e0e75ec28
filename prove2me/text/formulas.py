"""LaTeX between dollar signs or `\\(` and `\\)`: where it stands in Markdown, and how it becomes MathML."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from math_core import LatexError, LatexToMathML

# The converter recurses on the machine's stack, where an overflow would end the process.
MAX_LENGTH = 2000
# A longer formula may not fit a phone's line.
UNBROKEN_LENGTH = 30

_DISPLAYED = re.compile(r"\$\$((?:\\.|[^\\$]|\$(?!\$))++)\$\$", re.DOTALL)
# In "$5 or $10" and in "$5 for $x$" the second sign closes nothing.
_INLINE = re.compile(r"\$(?!\d[^$]*+(?<=\s)\$[\w\\])((?:\\.|[^\\$])++)\$(?!\d)", re.DOTALL)
_PARENTHESISED = re.compile(r"\\\(((?:\\[^()]|[^\\])++)\\\)")
# In Markdown, \[1\] is how one writes [1].
_BRACKETED = re.compile(r"\\\[(?![\w, ]*+\\\])((?:\\[^\[\]]|[^\\])++)\\\]")
_FORMS = (("$$", _DISPLAYED), ("$", _INLINE), ("$$", _BRACKETED), ("$", _PARENTHESISED))
# LaTeX would drop the rest of the line, and here it is nearly always Lean's remainder.
_PERCENT = re.compile(r"(\\.)|%", re.DOTALL)

# A few macros of one's own could double their argument beyond any memory.
_DEFINITION = re.compile(r"\\(?:[a-z]*command|[gex]?def|(?:future)?let|Declare[A-Za-z]*)(?![A-Za-z])")

_SIGN_OR_TAG = re.compile(r"<mo>(?P<sign>[-+−=≠≤≥≡≈,;·⋅×∧∨→↔⇒⇔⟹⟺∈⊆∪∩]|&[lg]t;)</mo>|<[^>]*>")

_converter = LatexToMathML(max_expansions=100, allow_unreliable_rendering=True, fancy_error=False)


def to_mathml(latex: str, *, displayed: bool) -> str:
    """HTML that is yet to be sanitised: the formula, or its source if it cannot be typeset."""
    try:
        if len(latex) <= MAX_LENGTH and not _DEFINITION.search(latex):
            literal = _PERCENT.sub(lambda found: found[1] or r"\%", latex)
            mathml = _converter.convert_with_local_state(literal, displaystyle=displayed)
            return mathml if displayed or len(latex) <= UNBROKEN_LENGTH else _breakable(mathml)
    except LatexError:
        pass
    signs = "$$" if displayed else "$"
    return f'<code class="latex">{escape(signs + latex + signs)}</code>'


def _breakable(mathml: str) -> str:
    """Browsers break no line inside a formula. So it is cut into several, after its outermost signs as in TeX."""
    depth = 0

    def cut(tag: re.Match[str]) -> str:
        nonlocal depth
        if tag["sign"]:
            return f"{tag[0]}</math><wbr><math>" if depth == 1 else tag[0]
        depth += -1 if tag[0].startswith("</") else not tag[0].endswith("/>")
        return tag[0]

    return _SIGN_OR_TAG.sub(cut, mathml)


def plugin(parser: MarkdownIt) -> None:
    """Adds tokens of the type `formula`. Those of mdit-py-plugins take quadratic time on unclosed signs."""
    parser.inline.ruler.before("escape", "formula", _inline_rule)
    parser.block.ruler.before("fence", "formula", _block_rule, {"alt": ["paragraph"]})


def _inline_rule(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    for signs, pattern in _FORMS:
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                token = state.push("formula", "math", 0)
                token.content, token.markup = found[1], signs
            state.pos = found.end()
            return True
    return False


def _block_rule(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A formula on lines of its own, in which a line that starts with a minus sign starts no list."""
    start = state.bMarks[first] + state.tShift[first]
    found = not state.is_code_block(first) and (
        _DISPLAYED.match(state.src, start) or _BRACKETED.match(state.src, start)
    )
    if not found:
        return False
    last = first + found[0].count("\n")
    if last >= limit or state.src[found.end() : state.eMarks[last]].strip():
        return False
    if any(map(state.isEmpty, range(first, last))):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = state.getLines(first, last + 1, state.blkIndent, False).strip()[2:-2]
        token.markup, token.block = "$$", True
        state.line = last + 1
    return True
