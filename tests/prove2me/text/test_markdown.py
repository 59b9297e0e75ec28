from uuid import uuid4

import pytest

from prove2me import filters
from prove2me.text import highlighting, markdown
from tests.documents import Document

ID = uuid4()


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        r"$\text{<script>alert(1)</script>}$ $$\operatorname{<img/src=x/onerror=alert(1)>}$$",
        r"$\unknown</code><script>alert(1)</script>$",
        r'$\color{red" onclick="alert(1)}x$ $\href{javascript:alert(1)}{x}$',
        r"$$\begin{align}a\label{main}\tag{<img src=x>}\end{align}$$",
        "[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) <javascript:alert(1)> [c](data:text/html,x)",
        '[a](https://example.org "\\" onclick=\\"alert(1)") ![b](https://example.org/pixel.png)',
        '```"><script>\n</pre><script>alert(1)</script>\n```\n```lean\n"<img src=x>" -- <script>\n```',
    ],
)
@pytest.mark.parametrize("render", [markdown.render, markdown.render_inline, highlighting.block])
def test_hostile_text_stays_text(render, text):
    found = Document(render(text))
    assert not found.tags & {"script", "img"}
    assert not [name for name, _ in found.attributes if name.startswith("on") or name == "id"]
    assert all(value.startswith("https://") for name, value in found.attributes if name == "href")


@pytest.mark.parametrize(
    "text",
    [r"$a_1 * b_2 * c$", r"$a \equiv b \pmod{n} \iff c$", "so\n$$\na\n- b\n$$\nholds", "> $$\n> a\n> $$", "x $$a$$ y"],
)
def test_a_formula_becomes_mathml_and_is_not_read_as_markdown(text):
    tags = Document(markdown.render(text)).tags
    assert "math" in tags
    assert not tags & {"code", "em", "li"}


@pytest.mark.parametrize("text", [r"$\nosuch{a}$", r"$\def\a#1{#1#1}\a{\a{x}}$", f"${'{' * 5000}$", "$5 or $10"])
def test_what_is_not_typeset_is_shown_as_typed(text):
    assert Document(markdown.render(text)).text.strip() == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"If $n % 2 = 0 \% 3$ then", "If n%2=0%3 then"),
        ("He offered $500 for $f < n$, and $2n + 1 $ is odd", "He offered $500 for f<n, and 2n+1 is odd"),
        ("| a | b |\n|-|-|\n| $|x|$ | at most 7 |", "| a | b |\n|-|-|\n| |x| | at most 7 |"),
    ],
)
def test_ordinary_mathematics_loses_nothing(text, shown):
    assert Document(markdown.render(text)).text.strip() == shown


def test_a_title_keeps_its_stars():
    assert markdown.render_inline("a*b*c = c*b*a") == "a*b*c = c*b*a"


def test_a_title_has_no_link_and_no_block():
    html = markdown.render_inline("# [a](https://example.org) $$x$$")
    assert Document(html).tags == {"math", "mi"}
    assert "block" not in html


@pytest.mark.parametrize(
    ("kind", "page"),
    [("theorem", "theorems"), ("definition", "theorems"), ("sketch", "submissions"), ("solution", "submissions")],
)
def test_a_reference_leads_to_its_page(kind, page):
    text = f"[a](p2m:{kind}/{ID})"
    assert f'href="/{page}/{ID}"' in markdown.render(text)
    assert [link.reference for link in markdown.links(text)] == [(kind, ID)]


def test_a_malformed_reference_leads_nowhere():
    assert "href" not in markdown.render(f"[a](p2m:theorem/../../logout) [b](p2m:user/{ID})")


def test_links_come_with_their_surroundings_and_never_from_code():
    text = f"`[a](/a)` $[b](/b)$\n\n    [c](/c)\n\n{'x' * 200} see [this][d] for $n$.\n\n[d]: /d"
    (link,) = markdown.links(text)
    assert link.href == "/d"
    assert link.snippet == f"…{'x' * 115} see this for $n$."


@pytest.mark.parametrize(
    "text",
    [
        ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n") * 30,
        f"[a]: /{'b' * 20_000}\n\n{'[a] ' * 5000}",
        ">" * 20_000,
        "*" * (markdown.MAX_LENGTH + 1),
    ],
    ids=["padded tables", "repeated link", "nesting", "length"],
)
def test_a_short_text_cannot_ask_for_a_huge_page(text):
    assert len(markdown.render(text)) < 3 * len(text)


def test_a_table_is_rendered():
    assert {"table", "th", "td"} <= Document(markdown.render("Values:\n| a | b |\n|-|-|\n| 1 | 2 |")).tags


def test_highlighted_lines_are_those_that_lean_counts():
    lines = highlighting.lines("\n/- a\r\nb -/\rtheorem\n\nx\n")
    assert [Document(line).text for line in lines] == ["", "/- a", "b -/theorem", "", "x"]


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        (r"so \(a_1 * b_2 * c\) holds", r"so $a_1 * b_2 * c$ holds"),
        ("so\n\\[\na\n- b\n\\]\nholds", "so\n$$\na\n- b\n$$\nholds"),
        (r"so \[x^2\], by \[1, 2\]", "so $$x^2$$, by [1, 2]"),
        ("See https://example.org/a_(b).", "See <https://example.org/a_(b)>."),
    ],
)
def test_other_ways_to_write_a_formula_or_a_link(typed, same):
    assert markdown.render(typed) == markdown.render(same)


def test_a_lean_name_is_no_address():
    assert "a" not in Document(markdown.render("Nat.succ.ne, README.md and `https://example.org`")).tags


def test_a_long_formula_can_break_after_its_outermost_signs():
    html = markdown.render_inline(r"$\frac{a + b}{2} \le \sqrt{c - d} + \left(e + f\right)$")
    assert [Document(part).text for part in html.split("<wbr>")] == ["a+b2≤", "c−d+", "(e+f)"]


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Sums up to $n^2$ & `a < b`", "Sums up to n² & a < b"),
        (r"$\frac{a+b}{2} \ge \sqrt{ab}$ and $x_i^{k+1} = \sin y$", "(a+b)/2≥√(ab) and x_i^(k+1)=sin y"),
        (r"$\nosuch$", r"$\nosuch$"),
    ],
)
def test_a_title_as_plain_text(title, shown):
    assert filters.plain(title) == shown


@pytest.mark.parametrize(
    "statement", ["x ^ ((1 : Nat) / n) = y", "∀ (ℕ : Type) [inst : OfNat ℕ 1] (n : ℕ), n = (1 : ℕ)"]
)
def test_a_checked_statement_is_shown_as_the_checker_wrote_it(statement):
    assert Document(filters.checked(statement)).text == statement
