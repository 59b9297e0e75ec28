"""Histograms of the time that jobs spend in each step. They are kept in Redis, where all workers add to them."""

import logging
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from redis import RedisError

from prove2me import redis

logger = logging.getLogger(__name__)

KEY = "prove2me:step-times"
BOUNDS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, math.inf)


@dataclass
class Histogram:
    seconds: float = 0
    at_most: dict[float, float] = field(default_factory=lambda: dict.fromkeys(BOUNDS, 0))


def observe(environment_id: int, seconds: Mapping[str, float]) -> None:
    batch = redis.client().pipeline()
    for step, spent in seconds.items():
        batch.hincrbyfloat(KEY, f"{environment_id} {step} sum", spent)
        batch.hincrby(KEY, f"{environment_id} {step} {next(bound for bound in BOUNDS if spent <= bound)}")
    try:
        batch.execute()
    except RedisError as error:
        logger.warning("Could not record a job's times: %s", error)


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
