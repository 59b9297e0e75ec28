"""A rendered title as plain text: `$n^2$` reads n², and `$\\frac{a+b}{2}$` reads (a+b)/2."""

from html.parser import HTMLParser

RAISED = str.maketrans("0123456789+−n′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ′")
LOWERED = str.maketrans("0123456789+−n", "₀₁₂₃₄₅₆₇₈₉₊₋ₙ")
INVISIBLE = str.maketrans({"\N{FUNCTION APPLICATION}": " ", "\N{INVISIBLE TIMES}": "", "\N{INVISIBLE SEPARATOR}": ""})


def of(html: str) -> str:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    return "".join(reader.open[0]).translate(INVISIBLE)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[list[str]] = [[]]
        """For each open element, the text of its children so far."""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag not in ("br", "wbr"):
            self.open.append([])

    def handle_data(self, data: str) -> None:
        self.open[-1].append(data)

    def handle_endtag(self, tag: str) -> None:
        parts = self.open.pop()
        self.open[-1].append(_spelled(tag, parts))


def _spelled(tag: str, parts: list[str]) -> str:
    match tag, parts:
        case "msup", [base, above]:
            return base + _script(above, "^", RAISED)
        case "msub" | "munder", [base, below]:
            return base + _script(below, "_", LOWERED)
        case "msubsup" | "munderover", [base, below, above]:
            return base + _script(below, "_", LOWERED) + _script(above, "^", RAISED)
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
    return "".join(parts)


def _script(text: str, sign: str, small: dict[int, int]) -> str:
    return text.translate(small) if all(ord(each) in small for each in text) else sign + _grouped(text)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"({text})"
