"""Adds to Lean's "unknown constant" the import that has the constant."""

import re
from dataclasses import replace
from functools import cache

from django.db.models import QuerySet

from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection
from theorems.declarations import index_file, libraries, signatures
from theorems.models import Environment, Theorem

_UNKNOWN = re.compile(r"(?:Unknown (?:constant|identifier)|The environment does not contain) `([^`]+)`")


def with_imports(
    rejection: Rejection, environment: Environment, importable: QuerySet[Theorem], target: str = ""
) -> Rejection:
    """It names only work that is `importable`, and never `target`, the module of the theorem that is being proved."""

    @cache
    def module_of(name: str) -> str | None:
        in_library = (index_file.module_of(file, name) for file in libraries.files(environment) if file)
        published = signatures.declaring(importable, environment.pk, name).exclude(module_name=target)
        return next(filter(None, in_library), None) or published.values_list("module_name", flat=True).first()

    def advised(said: Diagnostic) -> Diagnostic:
        unknown = _UNKNOWN.search(said.message) if said.severity == "error" else None
        if unknown and (module := module_of(unknown[1])):
            return replace(said, message=f"{said.message}\nTo use `{unknown[1]}`, add `import {module}` at the top.")
        return said

    return type(rejection)(rejection.code, rejection.detail, list(map(advised, rejection.diagnostics)))
