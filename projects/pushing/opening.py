"""The first job of a push finds the modules that `lake build` would compile, and what each imports."""

import hashlib
from graphlib import CycleError, TopologicalSorter

from lean_worker import messages, names
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.toolchain import judge_version
from projects import layout
from projects.layout import Source
from projects.models import Push, PushedModule


def modules_of(push: Push, judge: Judge) -> list[PushedModule]:
    """Unsaved, each after those that it imports. Raises a `Rejection` whose `detail` is the whole message."""
    sources = {each.module: each for each in layout.read(judge, push)}
    judge.checker.start()
    imports: dict[str, list[str]] = {}
    pending = [name for name, each in sources.items() if each.is_target]
    while pending:
        if (name := pending.pop()) not in imports:
            imports[name] = _imports(judge, push, sources[name], sources)
            pending += filter(sources.__contains__, imports[name])
    own = {name: [each for each in imports[name] if each in sources] for name in sorted(imports)}
    try:
        order = list(TopologicalSorter(own).static_order())
    except CycleError as cycle:
        raise Rejection("import_cycle", f"These modules import each other: {', '.join(cycle.args[1])}.") from None
    modules: dict[str, PushedModule] = {}
    for name in order:
        source = sources[name]
        library = [found for each in imports[name] for found in (modules[each].library if each in sources else [each])]
        options = {
            key: value if isinstance(value, str) else str(value).lower() for key, value in source.options.items()
        }
        # With it, a `sorry` would be an error.
        options.pop("warningAsError", None)
        modules[name] = PushedModule(
            push=push,
            source=source.file,
            name=name,
            path=source.file.path,
            options=options,
            imports=own[name],
            library=_without_repeats(judge, library),
        )
        modules[name].digest = digest_of(modules[name], judge)
    return list(modules.values())


def digest_of(module: PushedModule, judge: Judge) -> str:
    lean = (module.push.project.environment.revision, judge.installation.toolchain.commit, judge_version())
    identity = (module.name, module.source.text, sorted(module.options.items()), lean)
    return hashlib.sha256(repr(identity).encode()).hexdigest()


def _imports(judge: Judge, push: Push, source: Source, sources: dict[str, Source]) -> list[str]:
    try:
        header = judge.read_header(source.file.text)
    except Rejection as rejection:
        raise does_not_compile(source.file.path, rejection) from None
    found = {names.printed(each["parts"]): each for each in header["imports"]}
    for name, each in found.items():
        if name not in sources and not each["held"]:
            lack = f"imports {name}, which is neither in the push nor in this environment's library."
            raise layout.unknown_import(judge, push, f"{source.file.path}, line {each['line']}, {lack}")
    return list(found)


def _without_repeats(judge: Judge, library: list[str]) -> list[str]:
    """Leaves out each module that an earlier one imports."""
    library = list(dict.fromkeys(library))
    return [name for name, is_repeated in zip(library, judge.checker.repeated(library), strict=True) if not is_repeated]


def does_not_compile(path: str, rejection: Rejection) -> Rejection:
    reason = messages.cause(rejection)
    return Rejection(rejection.code, f"{path} does not compile:\n{reason}", rejection.diagnostics)
