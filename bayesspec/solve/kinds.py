"""The table of the kinds of model, and what each is built from."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from bayesspec.core.errors import KeyPath, error
from bayesspec.core.files import FileKind, ReadableFolders
from bayesspec.language import Message
from bayesspec.query.tree import Const
from bayesspec.spec.schema import Spec

SETTINGS = ("smoothing", "prior", "variance", "evidence")


class Setup(NamedTuple):
    """All that a model is built from.

    `settings` and `assumed` come from the `with` and `assume` of the question at `key`. Problems
    made from one spec share `memo`, where a model keeps what no parameter changes: a file read.
    """

    spec: Spec
    folders: ReadableFolders
    params: Mapping[str, Const]
    settings: Mapping[str, Any]
    assumed: tuple[str, ...]
    key: KeyPath
    memo: dict[object, Any]


class ModelKind(NamedTuple):
    """A spec with any of these `sections` holds this kind of model.

    `solve.NAME.build` has its `build`, `solve.NAME.steps` its `derivers` and any `ROUTES`,
    and `handout.NAME.narrator` its `narrator`. Each is imported only for a spec that needs it.
    `files` are the sections that name a file, with what it holds. It may also have the sections of
    the kinds that it `includes`.
    """

    name: str
    sections: tuple[str, ...]
    files: Mapping[str, FileKind] = {}
    includes: tuple[str, ...] = ()

    def part(self, module: str) -> ModuleType:
        return import_module(f"bayesspec.{module.format(self.name)}")


LAWS = ModelKind("laws", ("variable",), {"network": "network"}, includes=("chance",))
# It holds a model of another kind for each region of the unknowns' values.
UNKNOWNS = ModelKind("unknowns", ("unknowns",))
KINDS = (
    ModelKind("chance", ("group", "table", "draw", "joint", "network"), {"network": "network"}),
    ModelKind("process", ("chain", "process"), includes=("chance",)),
    LAWS,
    ModelKind("facts", ("facts",)),
    ModelKind("data", ("data",), {"data": "table", "evaluation": "table"}),
    ModelKind("graph", ("graph",)),
    UNKNOWNS,
)


def kind_of(setup: Setup) -> ModelKind:
    """A spec of bare arithmetic has the first kind."""
    spec = setup.spec
    if spec.unknowns:
        return UNKNOWNS
    found = [(kind, name) for kind in KINDS for name in kind.sections if getattr(spec, name)]
    if not spec.variable and (key := _needs_laws(spec)):
        if any(kind.name != "chance" for kind, _ in found):
            raise error("unsupported", Message("laws.only-with-chance", key=key[-1]), key)
        found.append((LAWS, str(key[0])))
    included = {name for kind, _ in found for name in kind.includes}
    found = [(kind, name) for kind, name in found if kind.name not in included]
    for kind, name in found:
        if kind is not found[0][0]:
            raise error("schema", Message("spec.one-model", found=found[0][1], name=name), (name,))
    if spec.naive_bayes and not spec.data:
        raise error("schema", Message("spec.needs-data"), ("naive_bayes",))
    if spec.evaluation and not spec.naive_bayes:
        raise error("schema", Message("evaluation.needs-classifier"), ("evaluation",))
    if spec.decision and (spec.graph or not found):
        raise error("schema", Message("decision.needs-model"), ("decision",))
    if setup.assumed and not spec.facts:
        raise error("schema", Message("spec.assume"), (*setup.key, "assume"))
    if not found and not spec.question:
        raise error("schema", Message("spec.empty"))
    return found[0][0] if found else KINDS[0]


def _needs_laws(spec: Spec) -> KeyPath:
    """The first key outside `[variable]` that the chance solver cannot deal with."""
    keys: list[KeyPath] = [
        ("group", n, "weight") for n, g in spec.group.items() if g.weight is not None
    ]
    keys += [
        ("joint", n, "density") for n, j in spec.joint.items() if j.density is not None or j.where
    ]
    keys += [("question", n, "approximate") for n, q in enumerate(spec.question) if q.approximate]
    return keys[0] if keys else ()
