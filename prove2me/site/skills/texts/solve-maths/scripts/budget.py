"""Adds up the tokens in agents' JSON Lines transcripts, and writes STOP when only the verdict's share is left."""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

KINDS = ("input", "cache_write", "cache_read", "output")
VERDICT_SHARE = 5
WATCH_SECONDS = 60


@dataclass
class Spending:
    calls: dict[str, Counter[str]] = field(default_factory=dict)
    unreadable_lines: int = 0

    @property
    def tokens(self) -> Counter[str]:
        return sum(self.calls.values(), Counter())

    def read(self, line: bytes) -> None:
        try:
            record = json.loads(line)
        except ValueError:
            # Most likely the last line of a transcript that is being written.
            self.unreadable_lines += 1
            return
        if not isinstance(record, dict):
            return
        call = next((record[key] for key in ("message", "response") if isinstance(record.get(key), dict)), record)
        usage = call.get("usage") or record.get("usage")
        if isinstance(usage, dict) or call.get("role") == "assistant":
            name = str(call.get("id") or record.get("request_id") or record.get("requestId") or line.strip())
            # A streamed call is written several times, with counts that only grow.
            self.calls[name] = self.calls.get(name, Counter()) | counts_in(usage if isinstance(usage, dict) else {})


def counts_in(usage: dict[str, Any]) -> Counter[str]:
    def number(*keys: str, within: Any = usage) -> int:
        values = (within.get(key) for key in keys) if isinstance(within, dict) else ()
        return next((value for value in values if isinstance(value, int)), 0)

    # Where cached tokens are a detail of the input, they are counted in it already.
    cached = number("cached_tokens", within=usage.get("input_tokens_details") or usage.get("prompt_tokens_details"))
    return Counter(
        input=number("input_tokens", "prompt_tokens") - cached,
        cache_write=number("cache_creation_input_tokens", "cache_write_tokens"),
        cache_read=number("cache_read_input_tokens", "cache_read_tokens") + cached,
        output=number("output_tokens", "completion_tokens"),
    )


def transcripts(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        yield from sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]


def report(paths: Iterable[Path], budget: int | None, rounds_done: int | None) -> dict[str, Any]:
    spending = Spending()
    for transcript in transcripts(paths):
        with transcript.open("rb") as lines:
            for line in filter(bytes.strip, lines):
                spending.read(line)
    tokens = spending.tokens
    total = tokens.total()
    left = None if budget is None else budget - budget // VERDICT_SHARE - total
    return {kind: tokens[kind] for kind in KINDS} | {
        "total": total,
        "calls": len(spending.calls),
        "calls_without_usage": sum(not counts for counts in spending.calls.values()),
        "unreadable_lines": spending.unreadable_lines,
        "left_before_verdict": left,
        "another_round_fits": left is None or (left > 0 and left >= (total / rounds_done if rounds_done else 0)),
        "stop": left is not None and left <= 0,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", nargs="+", type=Path, help="files, or folders to search for *.jsonl")
    parser.add_argument("--budget", type=int, help="in tokens")
    parser.add_argument("--run", type=Path, default=Path(), help="the run's folder, where STOP goes")
    parser.add_argument("--rounds-done", type=int, help="the next round is taken to cost as much as their mean")
    parser.add_argument("--watch", action="store_true", help=f"count again every {WATCH_SECONDS} seconds, until STOP")
    options = parser.parse_args()
    for path in (options.run, *options.transcripts):
        if not path.exists():
            parser.error(f"{path} does not exist")
    while True:
        figures = report(options.transcripts, options.budget, options.rounds_done)
        print(json.dumps(figures), flush=True)
        if figures["calls"] == figures["calls_without_usage"]:
            print("No usage was found in these transcripts so far, so nothing is being counted.", file=sys.stderr)
        if figures["stop"]:
            (options.run / "STOP").write_text(json.dumps(figures) + "\n")
        if figures["stop"] or not options.watch:
            return
        time.sleep(WATCH_SECONDS)


if __name__ == "__main__":
    main()
