"""What every benchmark is written with."""

import statistics
import time
from dataclasses import dataclass

BENCHMARKS = {}


def benchmark(function):
    """Register a generator of figures. It is given the command line's options."""
    BENCHMARKS[function.__name__] = function
    return function


@dataclass(frozen=True)
class Figure:
    what: str
    ours: float
    baseline: float | None = None
    target: str = ""
    unit: str = "ms"

    def __str__(self):
        baseline = "" if self.baseline is None else f"{self.baseline:,.1f} {self.unit}"
        ratio = "" if self.baseline is None else f"{self.ours / self.baseline:.2f}"
        return f"| {self.what} | {self.ours:,.1f} {self.unit} | {baseline} | {ratio} | {self.target} |"


def milliseconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def in_turns(rounds, *actions, before=lambda: None):
    """Each action's times. They take turns, so that all meet the same load; each is given the round's number."""
    times = [[] for _ in actions]
    for number in range(rounds):
        for action, own in zip(actions, times, strict=True):
            before()
            own.append(milliseconds(action, number))
    return times


def medians(rounds, *actions, **options):
    return [statistics.median(times) for times in in_turns(rounds, *actions, **options)]


def p95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1]
