"""Which files of a push are modules, as Lake would see them, and whether the project's environment can build them."""

from collections.abc import Mapping
from dataclasses import dataclass

from lean_worker import diagnostics, names
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.lakefiles import INVALID_LAKEFILE
from projects import archives, needs
from projects.lakefiles import reading
from projects.lakefiles.package import Options, Package
from projects.models import Push, SourceFile
from projects.needs import Needs, Offer
from theorems.models import Environment


@dataclass(frozen=True)
class Source:
    file: SourceFile
    module: str
    """As `names.printed` gives it."""
    options: Options
    """A name keeps its prefix `weak.`, which tells Lean to skip an option that no import defines."""
    is_target: bool
    """Whether a library's roots or globs name it. Test and lint drivers do not count, nor do executables."""


def read(judge: Judge, push: Push) -> list[Source]:
    """By module. Raises a `Rejection` whose `detail` is the whole message."""
    files = {file.path: file for file in push.files.all()}
    package, wanted = _configuration(judge, files)
    sources = _sources(package, {path: file for path, file in files.items() if path not in archives.LAKEFILES})
    own, others = _offers(push, wanted)
    with_package = list(filter(wanted.has_package, others))
    if not wanted.has_toolchain(own):
        lack = f"lean-toolchain asks for {wanted.toolchain}, and {own} has {own.toolchain}."
        raise _unmet("unknown_toolchain", lack, with_package if own.library in wanted.revisions else others)
    if wanted.has_other_revision(own):
        lack = f"The project depends on {wanted.described(own.library)}, and {own} has another revision."
        raise _unmet("unknown_dependency", lack, with_package)
    return sources


def unknown_import(judge: Judge, push: Push, lack: str) -> Rejection:
    """Adds the dependencies that may be the cause. Until now they did no harm: nothing imports doc-gen4, say."""
    files = push.files.filter(path__in=[*archives.LAKEFILES, *needs.FILES])
    wanted = _configuration(judge, {file.path: file for file in files})[1]
    own, others = _offers(push, wanted)
    if not (absent := [package for package in wanted.direct if package != own.library]):
        return _rejection("unknown_import", lack)
    lack = f"{lack} The project depends on {', '.join(map(wanted.described, absent))}."
    return _unmet("unknown_dependency", lack, [each for each in others if each.library in absent])


def _configuration(judge: Judge, files: Mapping[str, SourceFile]) -> tuple[Package, Needs]:
    package = reading.read(judge, next(files[path] for path in archives.LAKEFILES if path in files))
    try:
        return package, needs.read({path: files[path].text for path in files.keys() & needs.FILES}, package.requires)
    except ValueError as fault:
        raise Rejection("invalid_manifest", str(fault)) from None


def _sources(package: Package, files: Mapping[str, SourceFile]) -> list[Source]:
    pushed = [target for target in package.targets if target.is_pushed]
    # A library that `lake build` passes over may have lost its files long ago.
    for target in [each for each in pushed if each.name in package.default_targets or not package.default_targets]:
        for glob in target.globs:
            if glob.itself and (path := target.path_of(glob.name)) not in files:
                message = f"The library {names.printed(target.name)} needs the file {path}, which is not in the push."
                raise _rejection("missing_file", message)
    sources = {
        module: Source(file, names.printed(module), target.options, any(each.names(module) for each in pushed))
        for target in package.targets
        for path, file in files.items()
        if (module := target.module_at(path))
    }
    if not any(source.is_target for source in sources.values()):
        raise Rejection(INVALID_LAKEFILE, "The lakefile has no `lean_lib` with a Lean file, apart from test drivers.")
    return [sources[module] for module in sorted(sources)]


def _offers(push: Push, wanted: Needs) -> tuple[Offer, list[Offer]]:
    """The project's environment, and the others that fit."""
    offers = {
        each.pk: Offer(each.revision, each.toolchain, each.library_name, each.display_name)
        for each in Environment.objects.defer("roots")
    }
    return offers.pop(push.project.environment_id), wanted.fitting(list(offers.values()))


def _unmet(code: str, lack: str, others: list[Offer]) -> Rejection:
    if not others:
        return _rejection(code, f"{lack} No environment here has that: ask the operator to run `prove2me env add`.")
    return _rejection(
        code, f"{lack} The environment {others[0]} has that: push with `--env {others[0].revision[:12]}`."
    )


def _rejection(code: str, message: str) -> Rejection:
    return Rejection(code, diagnostics.storable(message))
