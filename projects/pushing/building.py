"""Compiles a project's file as Lake would, against the builds of the files that it imports."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from lean_worker import outlines, project_files
from lean_worker.errors import Rejection, ServiceFault
from lean_worker.judge import Judge
from lean_worker.module_cache import ModuleCache
from lean_worker.outlines import ProjectOutline
from lean_worker.project_files import Built, Ranges
from projects.models import Build, Project, PushedModule
from projects.pushing.opening import does_not_compile
from projects.pushing.parts import CutFile
from theorems.workbench import cutting


class Unbuilt(ServiceFault):
    """A build is gone, as it is after a restore."""


def digest_with(own: object, interfaces: Iterable[str]) -> str:
    return hashlib.sha256(repr((own, *interfaces)).encode()).hexdigest()


def upstream_of(module: PushedModule, modules: Sequence[PushedModule]) -> list[PushedModule]:
    """Those of a push's `modules` that it imports, directly or not. Like them, each is after those that it imports."""
    wanted = set(module.imports)
    for other in reversed(modules):
        if other.name in wanted:
            wanted.update(other.imports)
    return [other for other in modules if other.name in wanted]


def cache_of(judge: Judge, project: Project) -> ModuleCache:
    """This host's copies of the project's builds. Those that the database has dropped go."""
    cache = ModuleCache(judge.folder / "projects" / project.pk.hex)
    cache.retain(set(project.builds.values_list("key", flat=True)))
    return cache


def compile_text(
    judge: Judge, cache: ModuleCache, module: PushedModule, text: str, imports: Mapping[str, str], screened: Ranges
) -> Built:
    """`imports` has a key for each module upstream: that of its build, or one that is in the `cache`."""
    absent = {key for key in imports.values() if key not in cache}
    for build in module.push.project.builds.filter(key__in=absent).only("key", "names", "contents").iterator(1):
        cache.store(build.key, dict(zip(build.names, map(bytes, build.contents), strict=True)))
        absent.remove(build.key)
    if absent:
        raise Unbuilt
    try:
        return project_files.build(judge, text, module.name, module.options, cache, imports, screened)
    except Rejection as rejection:
        raise does_not_compile(module.path, rejection) from None


def build(judge: Judge, module: PushedModule, upstream: Sequence[PushedModule], screened: Ranges = ()) -> Build:
    """Unsaved."""
    project, keys = module.push.project, {each.name: each.build_key for each in upstream}
    built = compile_text(judge, cache_of(judge, project), module, module.source.text, keys, screened)
    cut = CutFile(outlines.read(ProjectOutline, built.outline), module.options)
    interfaces = dict(
        project.builds.filter(key__in=[keys[each] for each in module.imports]).values_list("key", "interface")
    )
    return Build(
        project=project,
        key=module.build_key,
        interface=digest_with(
            (cut.outline.interface, module.options), (interfaces[keys[each]] for each in module.imports)
        ),
        part_count=len(cut.parts),
        namespaces=sorted(cutting.namespaces(cut.outline.commands)),
        outline=built.outline,
        names=list(built.files),
        contents=list(built.files.values()),
    )


def cut_file(module: PushedModule) -> CutFile:
    outline = module.push.project.builds.filter(key=module.build_key).values_list("outline", flat=True).first()
    if outline is None:
        raise Unbuilt
    return CutFile(outlines.read(ProjectOutline, bytes(outline)), module.options)
