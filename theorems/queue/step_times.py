"""The time that jobs spend in each step, and how they started. Kept in Redis, where all workers add to them."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import cast

from redis import RedisError

from prove2me import redis

logger = logging.getLogger(__name__)

KEY = "prove2me:step-times"
STARTS_KEY = "prove2me:starts"
BOUNDS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, math.inf)


@dataclass
class Histogram:
    seconds: float = 0
    at_most: dict[float, float] = field(default_factory=lambda: dict.fromkeys(BOUNDS, 0))


def observe(environment_id: int, seconds: Mapping[str, float], starts: Iterable[str]) -> None:
    batch = redis.client().pipeline()
    for start in starts:
        batch.hincrby(STARTS_KEY, f"{environment_id} {start}")
    for step, spent in seconds.items():
        batch.hincrbyfloat(KEY, f"{environment_id} {step} sum", spent)
        batch.hincrby(KEY, f"{environment_id} {step} {next(bound for bound in BOUNDS if spent <= bound)}")
    try:
        batch.execute()
    except RedisError as error:
        logger.warning("Could not record a job's times: %s", error)


def start_counts() -> dict[tuple[int, str], int]:
    """By environment and way of starting."""
    counts = cast(dict[bytes, bytes], redis.client().hgetall(STARTS_KEY))
    return {(int(name.split()[0]), name.split()[1].decode()): int(count) for name, count in counts.items()}


def histograms() -> dict[tuple[int, str], Histogram]:
    """By environment and step."""
    found: dict[tuple[int, str], Histogram] = defaultdict(Histogram)
    for name, value in cast(dict[bytes, bytes], redis.client().hgetall(KEY)).items():
        environment_id, step, bucket = name.decode().split()
        histogram = found[int(environment_id), step]
        if bucket == "sum":
            histogram.seconds = float(value)
        else:
            for bound in BOUNDS:
                if float(bucket) <= bound:
                    histogram.at_most[bound] += int(value)
    return found
