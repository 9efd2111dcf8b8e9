"""What a spec says of each column: the class, the weight, a kind of feature, its values."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from bayesspec.core.errors import Faults, KeyPath, error, nearest
from bayesspec.datasets.readers.inline import spelled
from bayesspec.datasets.source import RowSource, tidy
from bayesspec.language import Message
from bayesspec.spec.schema import Spec

Role = Literal[
    "", "class", "weight", "ignore", "gaussian", "categorical", "multinomial", "bernoulli",
    "word_counts",
]  # fmt: skip
TEXTS: tuple[Role, ...] = ("multinomial", "bernoulli")
FEATURES: tuple[Role, ...] = ("gaussian", "categorical", *TEXTS, "word_counts")
# The text whose words the `word_counts` columns count.
COUNTED_TEXT = "words"
# What R and pandas save in a first column with no name.
ROW_NAMES = "#"


class Roles(NamedTuple):
    """Each column's role, by position. `values` has the cells declared for it, with their key."""

    of: list[Role]
    values: dict[int, tuple[list[str], KeyPath]]

    def position(self, role: Role) -> int | None:
        return self.of.index(role) if role in self.of else None


def _mentions(spec: Spec) -> Iterator[tuple[str, Role, KeyPath]]:
    data, model = spec.data, spec.naive_bayes
    assert data
    if data.weight is not None:
        yield data.weight, "weight", ("data", "weight")
    for n, name in enumerate(data.ignore):
        yield name, "ignore", ("data", "ignore", n)
    if model:
        yield model.target, "class", ("naive_bayes", "class")
        for role in FEATURES:
            for n, name in enumerate(getattr(model, role)):
                yield name, role, ("naive_bayes", role, n)
    for name in data.values:
        yield name, "", ("data", "values", name)


def named_columns(spec: Spec) -> list[str]:
    return [tidy(name) for name, _, _ in _mentions(spec)]


def spelling(name: str, any_case: bool) -> str:
    """What two names of one column have in common."""
    return " ".join(name.split()).casefold() if any_case else name


def assign_roles(sheet: RowSource, spec: Spec) -> Roles:
    assert spec.data
    positions: dict[str, list[int]] = {}
    roles = Roles(["weight" if n == sheet.weight else "" for n in range(len(sheet.header))], {})
    for position, name in enumerate(sheet.header):
        if position != sheet.weight:
            positions.setdefault(spelling(name, sheet.is_file), []).append(position)
    faults = Faults()
    for name, role, key in _mentions(spec):
        found = positions.get(spelling(tidy(name), sheet.is_file), [])
        if not found:
            remedy = nearest(name, filter(None, sheet.header))
            faults.add(
                error("unknown-name", Message("data.no-column", name=name, remedy=remedy), key)
            )
        for position in found:
            if not role:
                roles.values[position] = [*map(spelled, spec.data.values[name])], key
            elif roles.of[position] in ("", role):
                roles.of[position] = role
            else:
                message = Message("data.two-roles", name=name, of=roles.of[position], role=role)
                faults.add(error("schema", message, key))
    faults.raise_any()
    for same in positions.values():
        _check_name(sheet, roles, same)
    for position, (_, key) in roles.values.items():
        if (role := roles.of[position]) in ("gaussian", "word_counts", "weight", *TEXTS):
            raise error("schema", Message("data.no-values", role=role), key)
    return roles


def _check_name(sheet: RowSource, roles: Roles, same: list[int]) -> None:
    if roles.of[same[0]] == "ignore":
        return
    if not sheet.header[same[0]]:
        raise sheet.fault(Message("data.unnamed"), None, same[0])
    if len(same) > 1:
        raise sheet.fault(Message("data.same-name"), None, same[1])
