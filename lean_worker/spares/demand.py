"""Which bases the workers of this host should keep ready. They share one small file of who used which, and when."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lean_worker.spares.bases import Base

BASES_PER_ACCOUNT = 32
KEPT_SECONDS = 7 * 24 * 3600

# The latest base of all comes first, since its next job is likely to follow. The others rank by votes. An account
# gives its latest base 1, the one before it 1/2, then 1/4 and so on, so cycling through headers gains it nothing.
# A vote counts half after an hour, and a third after two.
RANKING = """
WITH votes AS (
    SELECT base, at, max(at) OVER () - at AS age, row_number() OVER (PARTITION BY account ORDER BY at DESC) AS place
    FROM uses
)
SELECT base FROM votes GROUP BY base
ORDER BY min(age) = 0 DESC, sum(2.0 / (1 << place) / (1 + age / 3600)) DESC, min(age)
LIMIT 1000
"""

PRUNING = """
DELETE FROM uses WHERE at < :oldest OR account = :account AND base NOT IN
    (SELECT base FROM uses WHERE account = :account ORDER BY at DESC LIMIT :kept)
"""


class Demand:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._changed_at: int | None = None
        self._ranking: list[Base] = []

    def note(self, account: str, base: Base) -> None:
        with self._opened() as uses:
            uses.execute("REPLACE INTO uses VALUES (?, ?, ?)", (account, json.dumps(base), time.time()))
            uses.execute(PRUNING, {"oldest": time.time() - KEPT_SECONDS, "account": account, "kept": BASES_PER_ACCOUNT})
        self._changed_at = None

    def ranking(self) -> list[Base]:
        """The most wanted first. It costs next to nothing while nobody notes a use."""
        if self._file.exists() and (changed_at := self._file.stat().st_mtime_ns) != self._changed_at:
            with self._opened() as uses:
                self._ranking = [tuple(json.loads(base)) for (base,) in uses.execute(RANKING)]
            self._changed_at = changed_at
        return self._ranking

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._file)) as uses, uses:
                uses.execute("PRAGMA synchronous = OFF")
                uses.execute("CREATE TABLE IF NOT EXISTS uses (account, base, at, PRIMARY KEY (account, base))")
                yield uses
        except sqlite3.DatabaseError as fault:
            # The next jobs fill it again.
            self._file.unlink(missing_ok=True)
            raise OSError(f"{self._file}: {fault}") from fault
