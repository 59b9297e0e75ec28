"""The views' and workers' side of `wait=N`. The sleeping is done in `prove2me.site.server.long_polls`."""

import logging
from typing import TypeVar
from uuid import UUID

from django.db import transaction
from django.http import HttpResponseBase
from redis import RedisError

from prove2me import redis

logger = logging.getLogger(__name__)

Reply = TypeVar("Reply", bound=HttpResponseBase)

HEADER = "x-prove2me-hold"
FOLLOW_HEADER = "x-prove2me-follow"
CHANNEL = "prove2me:finished"


def hold(response: Reply, subject_id: UUID | str) -> Reply:
    """Mark the reply to a GET as one about an unfinished subject: a client that asked to wait does not get it yet."""
    response[HEADER] = str(subject_id)
    return response


def follow(response: Reply, path: str, seconds: int, *, finished: int) -> Reply:
    """Mark the reply to a write that has queued work. The client gets the reply to `GET path?wait=seconds` instead.

    That has the status `finished` if the work has, and else this reply's.
    """
    response[FOLLOW_HEADER] = f"{path} {seconds} {finished}"
    return response


def announce(subject_id: UUID | str) -> None:
    """Wake those who wait for the subject, once the current transaction has committed."""

    def publish() -> None:
        try:
            redis.client().publish(CHANNEL, str(subject_id))
        except RedisError as error:
            logger.warning("Could not announce %s, so its waiters will find out by looking: %s", subject_id, error)

    transaction.on_commit(publish, robust=True)
