"""Compiled modules in the database, so that what one worker has built no other builds again."""

from uuid import UUID

from lean_worker.sources import Build
from theorems.models import CompiledModule


class SharedBuilds:
    def get(self, key: str, lean_commit: str) -> Build | None:
        row = CompiledModule.objects.filter(module=UUID(key), lean_commit=lean_commit).first()
        return Build(lean_commit, dict(zip(row.names, map(bytes, row.contents), strict=True))) if row else None

    def put(self, key: str, build: Build) -> None:
        row = CompiledModule(
            module_id=key, lean_commit=build.lean_commit, names=list(build.files), contents=list(build.files.values())
        )
        CompiledModule.objects.bulk_create([row], ignore_conflicts=True)
