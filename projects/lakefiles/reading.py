import json
import tomllib
from contextlib import suppress
from typing import cast

from redis import RedisError

from lean_worker import diagnostics, lakefiles
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.lakefiles import INVALID_LAKEFILE
from projects.lakefiles import commands, package
from projects.models import SourceFile
from prove2me import redis
from prove2me.digests import digest_of

KEPT_SECONDS = 7 * 24 * 3600


def read(judge: Judge, file: SourceFile) -> package.Package:
    try:
        return package.from_table(
            tomllib.loads(file.text) if file.path.endswith(".toml") else _parsed(judge, file.text)
        )
    except ValueError as fault:
        raise Rejection(INVALID_LAKEFILE, diagnostics.storable(f"{file.path}: {fault}")) from None
    except RecursionError:
        raise Rejection(INVALID_LAKEFILE, f"{file.path} is nested too deeply to read.") from None


def _parsed(judge: Judge, text: str) -> package.Table:
    """Remembered, so that most pushes need not start Lean for it."""
    key = f"prove2me:lakefile:{digest_of(judge.installation.toolchain.commit, text)}"
    with suppress(RedisError):
        if kept := redis.client().get(key):
            return cast(package.Table, json.loads(cast(bytes, kept)))
    table = commands.as_table(lakefiles.parse(judge.installation, judge.limits, text))
    with suppress(RedisError):
        redis.client().set(key, json.dumps(table), ex=KEPT_SECONDS)
    return table
