"""The index of one library, as an SQLite file. A library never changes, so the file is written once and only read.

Its rows are numbered best first, so a search stops as soon as its page is full.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from lean_worker.declarations import Declared
from lean_worker.diagnostics import storable
from theorems.declarations.queries import MAX_DOCSTRING, Closeness, Hit, Query, size_of, words_of

VERSION = 1
"""Raise it when the file's layout or the script that reads a library changes. Libraries are then read again."""

WRITE = """
CREATE TABLE declarations (size, name, module, type, docstring);
CREATE VIRTUAL TABLE terms USING fts5(name, docstring, uses, concludes,
    content='', columnsize=0, detail=column, tokenize='porter unicode61');
CREATE TEMP TABLE sorted AS SELECT * FROM read ORDER BY size, name, module;
INSERT INTO declarations (rowid, size, name, module, type, docstring)
    SELECT rowid, size, name, module, type, docstring FROM sorted;
INSERT INTO terms (rowid, name, docstring, uses, concludes)
    SELECT rowid, name_words, docstring_words, uses, concludes FROM sorted;
INSERT INTO terms (terms) VALUES ('optimize');
CREATE INDEX by_name ON declarations (name);
"""
SELECT = "SELECT size, declarations.name, module, type, declarations.docstring FROM"
MATCHING = f"{SELECT} terms CROSS JOIN declarations ON declarations.rowid = terms.rowid WHERE terms MATCH :terms"
NAMED = f"{SELECT} declarations CROSS JOIN terms ON declarations.rowid = terms.rowid"


def write(path: Path, declarations: Iterable[Declared]) -> None:
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("PRAGMA journal_mode = OFF")
        file.execute(
            "CREATE TEMP TABLE read (size, name, module, type, docstring, name_words, docstring_words, uses, concludes)"
        )
        file.executemany("INSERT INTO read VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", map(_row, declarations))
        file.executescript(WRITE)


def _row(each: Declared) -> tuple[object, ...]:
    shown = (each.name, each.module, each.type, storable(each.docstring.strip(), MAX_DOCSTRING))
    words = (" ".join(words_of(text)) for text in (each.name, each.docstring))
    return size_of(each.name, each.type), *shown, *words, " ".join(map(_token, each.uses)), _token(each.concludes)


def search(path: Path, query: Query, most: int) -> Iterator[Hit]:
    """The best of each tier. A declaration may come again in a later tier."""
    with _opened(path) as file:
        for tier in query.tiers:
            values = {"terms": _expression(query, tier), "name": query.q.strip(), "most": most}
            sql = f"{MATCHING} ORDER BY terms.rowid LIMIT :most"
            if tier == Closeness.IS_THE_NAME:
                sql = f"{NAMED} WHERE declarations.name = :name AND terms MATCH :terms"
            yield from [Hit(tier, *row) for row in file.execute(sql, values)]


def module_of(path: Path, name: str) -> str | None:
    with _opened(path) as file:
        return next((row[0] for row in file.execute("SELECT module FROM declarations WHERE name = ?", [name])), None)


def _opened(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True))


def _expression(query: Query, tier: Closeness) -> str:
    """Words and tokens hold only letters and digits, so nothing that a user sends is read as FTS5's syntax."""
    columns = "{name docstring}" if tier == Closeness.IN_THE_DOCSTRING else "name"
    terms = [f'{columns}: "{word}"' for word in query.words] + [f'uses: "{_token(name)}"' for name in query.uses]
    return " AND ".join(terms + ([f'concludes: "{_token(query.concludes)}"'] if query.concludes else []))


def _token(constant: str) -> str:
    """One word that is neither split, folded nor stemmed."""
    return f"{hashlib.blake2b(constant.encode(), digest_size=8).hexdigest()}0"
