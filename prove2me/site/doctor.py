"""Checks all that the server needs. It migrates nothing, sends no email and makes no database."""

from collections.abc import Iterator
from contextlib import ExitStack

from django.conf import settings
from django.core import mail
from redis import RedisError

from prove2me import redis
from prove2me.commands import connect, pending_migrations
from prove2me.database import sql
from prove2me.errors import StartupError
from prove2me.runtime.findings import Finding, State
from prove2me.runtime.services.lease import embedded_services
from prove2me.site.server import running
from theorems.environments import host, judges
from theorems.models import Environment

# A worker's own and its heartbeats'.
CONNECTIONS_PER_WORKER = 3


def examine(workers: int) -> Iterator[Finding]:
    yield from host.sandbox()
    if settings.SANDBOX == "bubblewrap":
        yield host.cgroup(running.process_id())
    environments: list[Environment] = []
    if settings.EMBEDDED_POSTGRES and not (settings.DATA_DIR / "postgres").exists():
        yield Finding("database", State.OK, "the first command that needs the embedded PostgreSQL will make it")
        yield Finding("Redis", State.OK, "it is embedded") if settings.EMBEDDED_REDIS else _redis()
    else:
        with ExitStack() as services:
            try:
                services.enter_context(embedded_services())
                connect()
            except StartupError as fault:
                yield Finding("database", State.FAILED, str(fault))
            else:
                if pending_migrations():
                    yield Finding("database", State.WARNING, "It is not migrated yet", "run `prove2me up`")
                else:
                    environments = list(Environment.objects.defer("roots"))
                    yield _connections(workers * len(environments))
            yield _redis()
    yield _mail()
    yield host.mapping_limit(environments)
    yield host.memory(environments, workers)
    yield host.disk(environments)
    for environment in environments:
        yield from host.environment(environment)


def _connections(workers: int) -> Finding:
    [(allowed,)] = sql.run("SELECT current_setting('max_connections')::int")
    needed = settings.WEB_PROCESSES * settings.WEB_THREADS + CONNECTIONS_PER_WORKER * (workers + 1)
    text = f"PostgreSQL allows {allowed} connections, and this host opens up to {needed}"
    if needed > allowed:
        return Finding("database", State.FAILED, text, "raise its max_connections, or lower PROVE2ME_WEB_PROCESSES")
    return Finding("database", State.OK, text)


def _redis() -> Finding:
    try:
        redis.client().ping()
    except RedisError as fault:
        return Finding("Redis", State.FAILED, f"Cannot reach it ({fault})", "start it, or correct REDIS_URL")
    return Finding("Redis", State.OK, "it answers")


def _mail() -> Finding:
    if "console" in settings.EMAIL_BACKEND:
        if not judges.is_public():
            return Finding("email", State.OK, "it goes to the log, which is enough on loopback")
        state = State.WARNING if settings.REGISTRATION == "closed" else State.FAILED
        return Finding("email", state, "Nobody can confirm an address or reset a password", "set EMAIL_URL")
    try:
        with mail.get_connection():
            pass
    except OSError as fault:
        return Finding("email", State.FAILED, f"Cannot log in to {settings.EMAIL_HOST} ({fault})", "correct EMAIL_URL")
    if settings.DEFAULT_FROM_EMAIL.endswith("@localhost"):
        return Finding("email", State.WARNING, "Most servers refuse its sender", "set PROVE2ME_FROM_EMAIL")
    return Finding("email", State.OK, f"{settings.EMAIL_HOST} accepts our login")
