import pytest

from lean_worker import names
from lean_worker.sources import Draft, Imports, ModuleRef


class Shelf:
    """Published modules for a judge that has no database."""

    def __init__(self, judge):
        self.judge, self.published, self.refs = judge, {}, []

    def imports(self, *modules):
        frozen = {each.key: each.frozen for each in self.published.values()}
        direct = tuple(self.published[name].key for name in modules)
        return Imports((), self.refs, frozen.__getitem__).of(ModuleRef("", "", direct))

    def publish(self, draft, **options):
        imports = self.imports(*self.judge.platform_imports(draft.text))
        published = self.published[draft.module] = self.judge.publish(draft, imports, **options)
        self.refs.append(ModuleRef(published.key, draft.module, tuple(imports.direct)))
        return published

    def pose(self, name, claim, preamble=""):
        statement = f"theorem {name} {claim} := by sorry"
        return self.publish(Draft.problem(names.theorem_module(name), name, preamble, statement))

    def define(self, name, code, **options):
        return self.publish(Draft.definition(names.definition_module(name), code), **options)

    def prove(self, name, code, disproof=False):
        imports = self.imports(*self.judge.platform_imports(code))
        return self.judge.judge(code, imports, self.imports(names.theorem_module(name)), disproof=disproof)


@pytest.fixture
def shelf(judge):
    return Shelf(judge)
