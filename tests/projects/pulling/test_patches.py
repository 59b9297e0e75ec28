import random

import pytest

from projects.models import SourceFile
from projects.pulling.patches import edited
from projects.pulling.progress import Edit


@pytest.mark.parametrize("seed", range(20))
def test_an_edit_touches_nothing_else_whatever_the_line_ends(seed):
    chance = random.Random(seed)
    words = ["\n", "\r\n", "größe", "∀ "]
    head, tail = ("".join(chance.choices(words, k=chance.randrange(9))) for _ in range(2))
    head = chance.choice(["", "\ufeff"]) + head
    content = f"{head}sorry{tail}".encode()
    start = SourceFile(content=content).text.encode().index(b"sorry")
    assert edited(content, [Edit(start, start + 5, "rfl")]) == f"{head}rfl{tail}"
