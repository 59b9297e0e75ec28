"""Makes edits in a file as it was pushed, so that it keeps its BOM and its line ends, and writes them as a diff."""

import codecs
import difflib
import io
import json
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from projects.pulling.progress import Edit


def edited(content: bytes, edits: Sequence[Edit]) -> str:
    skipped = len(codecs.BOM_UTF8) * content.startswith(codecs.BOM_UTF8)
    # Where the text that Lean reads lacks a CR.
    dropped = [stop - 1 for stop in accumulate(len(each) + 1 for each in content[skipped:].split(b"\r\n")[:-1])]
    line_end = "\r\n" if 2 * len(dropped) > content.count(b"\n") else "\n"
    parts, position = [], 0
    for edit in edits:
        start, stop = (skipped + each + bisect_left(dropped, each) for each in (edit.start, edit.stop))
        parts += [content[position:start].decode(), edit.text.replace("\n", line_end)]
        position = stop
    return "".join([*parts, content[position:].decode()])


def diff(path: str, old: str, new: str) -> str:
    lines = difflib.unified_diff(_lines(old), _lines(new), _quoted(f"a/{path}"), _quoted(f"b/{path}"))
    return "".join(each if each.endswith("\n") else f"{each}\n\\ No newline at end of file\n" for each in lines)


def _lines(text: str) -> list[str]:
    """Only LF ends a line for git."""
    return io.StringIO(text, newline="\n").readlines()


def _quoted(path: str) -> str:
    quoted = json.dumps(path, ensure_ascii=False)
    return path if quoted[1:-1] == path and " " not in path else quoted
