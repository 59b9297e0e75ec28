"""What a lakefile says about a package's modules, with Lake's defaults and Lake's rules for globs."""

import posixpath
from dataclasses import dataclass
from typing import Any, TypeVar

from lean_worker import names
from projects.archives import composed

Name = tuple[str, ...]
Options = dict[str, str | bool | int]
Table = dict[str, Any]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Glob:
    name: Name
    itself: bool = True
    submodules: bool = False

    def matches(self, module: Name) -> bool:
        return self.itself if module == self.name else self.submodules and _is_within(module, self.name)


@dataclass(frozen=True)
class Target:
    """A library or an executable."""

    name: Name
    folder: str
    roots: list[Name]
    globs: list[Glob]
    options: Options
    is_pushed: bool

    def path_of(self, module: Name) -> str:
        return posixpath.normpath(posixpath.join(self.folder, *module) + ".lean")

    def module_at(self, path: str) -> Name | None:
        """Follows Lake's `isBuildableModule`."""
        prefix = "" if self.folder == "." else f"{self.folder}/"
        if not (path.startswith(prefix) and path.endswith(".lean")):
            return None
        module = tuple(path.removeprefix(prefix).removesuffix(".lean").split("/"))
        is_buildable = self.names(module) or any(_is_within(module, root) and self.names(root) for root in self.roots)
        return module if is_buildable else None

    def names(self, module: Name) -> bool:
        return any(glob.matches(module) for glob in self.globs)


@dataclass(frozen=True)
class Package:
    targets: list[Target]
    """Of two that have the same module, the later one wins."""
    default_targets: set[Name]
    requires: dict[str, str]
    """Each dependency's revision, if the lakefile names one."""


def from_table(table: Table) -> Package:
    """Takes the form of `lakefile.toml`. Raises `ValueError` with a sentence that names the field."""
    drivers = {_target_name(_get(table, key, "")) for key in ("testDriver", "testRunner", "lintDriver")}
    default_targets = {_target_name(name) for name in _each(table, "defaultTargets", str)}
    executables = [_executable(table, each) for each in _each(table, "lean_exe", dict)]
    libraries = [_library(table, each, drivers - default_targets) for each in _each(table, "lean_lib", dict)]
    requires = {_get(each, "name", "").strip("«»"): _get(each, "rev", "") for each in _each(table, "require", dict)}
    return Package(executables + libraries, default_targets, requires)


def _library(package: Table, table: Table, drivers: set[Name]) -> Target:
    name = _target_name(_get(table, "name", ""))
    roots = [_name(root) for root in _each(table, "roots", str)] if "roots" in table else [name]
    globs = [_glob(glob) for glob in _each(table, "globs", str)] if "globs" in table else list(map(Glob, roots))
    return Target(name, _folder(package, table), roots, globs, _options(package, table), name not in drivers)


def _executable(package: Table, table: Table) -> Target:
    name = _target_name(_get(table, "name", ""))
    root = _name(_get(table, "root", "")) if "root" in table else name
    return Target(name, _folder(package, table), [], [Glob(root)], _options(package, table), is_pushed=False)


def _folder(*tables: Table) -> str:
    return posixpath.normpath(posixpath.join(*(composed(_get(table, "srcDir", ".")) for table in tables)))


def _options(*tables: Table) -> Options:
    """As in Lean, `leanOptions` win over `-D`."""
    options: Options = {}
    arguments = iter([argument for table in tables for argument in _each(table, "moreLeanArgs", str)])
    for argument in arguments:
        if argument.startswith("-D"):
            name, _, text = (argument[2:] or next(arguments, "")).partition("=")
            value = int(text) if text.isascii() and text.isdigit() else {"true": True, "false": False}.get(text, text)
            options |= _flattened({name: value})
    for table in tables:
        given = table.get("leanOptions", {})
        options |= _flattened(given if isinstance(given, dict) else dict(map(_option, _listed(given))))
    return options


def _option(given: object) -> tuple[str, object]:
    match given:
        case [str(name), value] | {"name": str(name), "value": value}:
            return name, value
    raise ValueError("each of leanOptions must have a name and a value.")


def _flattened(given: Table, prefix: Name = ()) -> Options:
    options: Options = {}
    for key, value in given.items():
        name = (*prefix, *(names.parts_of(key) or [key]))
        if isinstance(value, dict):
            options |= _flattened(value, name)
        elif isinstance(value, str) or (isinstance(value, int) and value >= 0):
            options[names.printed(name)] = value
        else:
            raise ValueError(f"the option {'.'.join(name)} must be a string, true, false or a natural number.")
    return options


def _glob(text: str) -> Glob:
    if text.endswith((".*", ".+")):
        return Glob(_name(text[:-2]), itself=text.endswith("*"), submodules=True)
    return Glob(_name(text))


def _name(text: str) -> Name:
    if not (name := names.parts_of(composed(text))):
        raise ValueError(f"{text!r} is not the name of a module.")
    return name


def _target_name(text: str) -> Name:
    return names.parts_of(composed(text)) or (composed(text),)


def _is_within(module: Name, root: Name) -> bool:
    return module[: len(root)] == root


def _get(table: Table, key: str, default: str) -> str:
    if not isinstance(value := table.get(key, default), str):
        raise ValueError(f"{key} must be a string.")
    return value


def _each(table: Table, key: str, kind: type[Value]) -> list[Value]:
    values = _listed(table.get(key, []))
    if not all(isinstance(value, kind) for value in values):
        raise ValueError(f"{key} must be an array of {'strings' if kind is str else 'tables'}.")
    return values


def _listed(given: Any) -> list[Any]:
    """One value stands for a list of one."""
    return given if isinstance(given, list) else [given]
