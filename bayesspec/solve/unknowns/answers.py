"""A query's answer, from its values on all the regions that are left."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import by_size, compare, divide
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import letter, letters_of
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.unknowns.cells import Point, sign_at
from bayesspec.numbers.unknowns.factors import factorized, rationalized
from bayesspec.numbers.unknowns.regions import ValueRegion, over
from bayesspec.numbers.values import (
    UNDEFINED,
    UNDETERMINED,
    EndlessDistribution,
    Infinite,
    Real,
    Scalar,
    Value,
    is_extended,
    is_open,
    is_real,
    sign,
)
from bayesspec.query.tree import Const, Expr, all_of, any_of, op
from bayesspec.solve.laws.spelling import query_text, settled
from bayesspec.solve.unknowns.formulas import evaluated, named
from bayesspec.solve.unknowns.spelling import formula_tree

Piece = tuple[ValueRegion, Any]
Run = tuple[Any, bool, Any, bool]


class OpenFormula(EndlessDistribution):
    """An answer in terms of the unknowns: a `tree`, or for a distribution one for each state."""

    def __init__(self, tree: Expr | dict[Scalar, Expr], pieces: Sequence[Piece]) -> None:
        self.tree, self.pieces = tree, pieces

    def __eq__(self, other: object) -> bool:
        return type(other) is OpenFormula and self.tree == other.tree

    def __hash__(self) -> int:
        return hash(str(self.spelled()))

    def __str__(self) -> str:
        return value_text(self)

    def __repr__(self) -> str:
        return f"OpenFormula({self.spelled()!r})"

    def spelled(self) -> str | dict[str, str]:
        if isinstance(self.tree, dict):
            return {label_text(state): query_text(tree) for state, tree in self.tree.items()}
        return query_text(self.tree)

    def of_state(self, state: Scalar) -> "OpenFormula":
        assert isinstance(self.tree, dict)
        pieces = [(region, chances.get(state, 0)) for region, chances in self.pieces]
        return OpenFormula(self.tree.get(state, Const(0)), pieces)

    def lookalikes(self) -> Sequence["OpenFormula"]:
        """What comes of a complement, a lost coefficient, or a power that is one off."""
        region, form = self.pieces[0]
        if isinstance(self.tree, dict):
            states = list(self.tree)
            turns = [states[::-1], *(states[n:] + states[:n] for n in range(1, len(states[:8])))]
            tables: list[Any] = [self.tree, form]
            moved = (
                [{a: each.get(b, 0) for a, b in zip(states, turn, strict=True)} for each in tables]
                for turn in turns
            )
            others = (OpenFormula(trees, [(region, chances)]) for trees, chances in moved)
            return [each for each in dict.fromkeys(others) if each != self]
        forms: list[Real] = []
        for name in sorted(letters_of(form)):
            x = letter(name)
            slips = [x + 1, x - 1] if name in region.whole else [1 - x]
            with suppress(ArithmeticError):
                forms += [substitute(form, {name: slip}) for slip in slips]
            forms += [] if name in region.whole else [form * x, form * (1 - x), form * x**-1]
        content = factorized(form).content
        forms[1:1] = [divide(form, content * sign(content))]
        is_chance = sign_at(form * (1 - form), region.point) == 1
        forms[2:2] = [1 - form] * is_chance
        forms += [form * form, form * 2, form + 1]
        found = (OpenFormula(formula_tree(each, region.point), [(region, each)]) for each in forms)
        varying = (each for each in dict.fromkeys(found) if each.difference(self.tree))
        return [each for each in varying if letters_of(each.pieces[0][1])]

    def difference(self, tree: Expr) -> tuple[Point, Value, Value] | None:
        """Values at which a tree is not this formula, with what this and the tree give there."""
        for region, value in self.pieces:
            for point in region.points():
                with suppress(SpecError, ArithmeticError):
                    if found := _differing(tree, region, value, point):
                        return found
        for region, value in self.pieces:
            for part, theirs in over([region.copy()], lambda part: evaluated(tree, part)):
                ours = part.of(value) if is_real(value) else value
                if is_real(theirs) and is_real(ours):
                    if part.vanishes(gap := ours - theirs):
                        continue
                    return _differing(tree, part, ours, part.witness(gap) or part.point, True)
                if found := _differing(tree, part, ours, part.point):
                    return found
        return None


def _differing(
    tree: Expr, region: ValueRegion, value: Any, point: Any, is_sure: bool = False
) -> tuple[Point, Value, Value] | None:
    at = {name: substitute(x, point) for name, x in region.values.items()}
    ours = substitute(value, point) if is_real(value) else value
    theirs = evaluated(tree, ValueRegion(at))
    # A formula has no value at a pole, and that is how it says "infinite".
    agree = theirs is UNDEFINED and isinstance(ours, Infinite)
    agree |= is_extended(ours) and is_extended(theirs) and not compare(ours, theirs)
    return None if agree and not is_sure else (at, finished(ours), finished(theirs))


def finished(value: Any) -> Value:
    return settled(rationalized(value) if is_real(value) else value)


def _has_letters(value: Any) -> bool:
    return any(map(is_open, [*value, *value.values()] if isinstance(value, dict) else [value]))


def _are_same(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_are_same(p, b[state]) for state, p in a.items())
    return not compare(a, b) if is_extended(a) and is_extended(b) else type(a) is type(b) and a == b


def gathered(found: Iterator[Piece], is_endless: bool) -> Value:
    """Values at which the query is undefined are passed over, unless there are no others."""
    pieces: list[Piece] = []
    varies = False
    for region, value in found:
        if value is not UNDEFINED:
            pieces.append((region, value))
            varies = varies or _has_letters(value) or not _are_same(pieces[0][1], value)
            if varies and not (is_endless and (is_extended(value) or isinstance(value, dict))):
                return UNDETERMINED
    if not varies:
        return finished(pieces[0][1]) if pieces else UNDEFINED
    if all(region.size < math.inf for region, _ in pieces):
        return UNDETERMINED
    pieces.sort(key=lambda piece: (-len(piece[0].free), -piece[0].size))
    if not isinstance(pieces[0][1], dict):
        return OpenFormula(_tree(pieces), pieces)
    states = dict.fromkeys(state for _, chances in pieces for state in chances)
    if any(map(is_open, states)):
        raise Unsolved(Message("unknowns.moving-values"))
    columns = {s: [(region, chances.get(s, 0)) for region, chances in pieces] for s in states}
    return OpenFormula({state: _tree(column) for state, column in columns.items()}, pieces)


def _fits(form: Any, region: ValueRegion, value: Any) -> bool:
    def agrees(part: ValueRegion) -> bool:
        try:
            there = part.of(form) if is_real(form) else form
        except ArithmeticError:
            return isinstance(value, Infinite)
        if is_real(there) and is_real(value):
            return part.vanishes(there - part.of(value))
        return bool(there == value)

    return all(holds for _, holds in over([region], agrees))


def grouped(pieces: Sequence[Piece]) -> list[tuple[Any, list[ValueRegion]]]:
    """Each formula, from the widest, with all the regions on which it gives the value."""
    groups: list[tuple[Any, list[ValueRegion]]] = []
    for region, value in sorted(pieces, key=lambda piece: (-len(piece[0].free), -piece[0].size)):
        own = next((some for form, some in groups if _fits(form, region, value)), None)
        if own is None:
            groups.append((value, own := []))
        own.append(region)
    return groups


def _tree(pieces: Sequence[Piece]) -> Expr:
    """One formula if one holds everywhere, and else a choice among several."""
    groups = grouped(pieces)
    (form, regions), *others = groups
    whole = formula_tree(form, regions[0].point)
    for form, regions in others:
        whole = op("if", condition(regions), formula_tree(form, regions[0].point), whole)
    return whole


def runs(regions: Sequence[ValueRegion], name: str) -> list[Run] | None:
    """The intervals that an unknown fills, with whether each end is included."""
    found: list[Run] = []
    for region in regions:
        if region.free == [name]:
            found += [(a, region.counts, b, region.counts) for a, b, _ in region.cells]
        elif is_open(value := region.values[name]):
            return None
        else:
            found.append((value, True, value, True))
    joined: list[Run] = []
    for run in sorted(found, key=lambda run: (by_size(run[0]), not run[1])):
        low, has_low, high, has_high = run
        last = joined[-1] if joined else None
        step = int(name in regions[0].whole and not isinstance(low, Infinite))
        gap = compare(low - step if step else low, last[2]) if last else 1
        if last and (gap < 0 or (not gap and (has_low or last[3]))):
            if compare(high, last[2]) >= 0:
                joined[-1] = (*last[:2], high, has_high)
        else:
            joined.append(run)
    return joined


def stretch(name: str, run: Run) -> Expr:
    low, has_low, high, has_high = run
    x, first, last = named(name), formula_tree(low), formula_tree(high)
    if not compare(low, high):
        return op("=", x, first)
    if isinstance(high, Infinite):
        return op(">=" if has_low else ">", x, first)
    below = op("<=" if has_high else "<", x, last)
    return (
        below
        if isinstance(low, Infinite)
        else op("and", op("<=" if has_low else "<", first, x), below)
    )


def condition(regions: Sequence[ValueRegion]) -> Expr:
    """What holds just in these regions."""
    names = regions[0].values
    moving = {name for region in regions for name in region.free} or list(names)[:1]
    if len(moving) == 1 and (len(names) == 1 or any(region.free for region in regions)):
        (name,) = moving
        if found := runs(regions, name):
            return any_of(stretch(name, run) for run in found)

    def described(region: ValueRegion) -> Iterator[Expr]:
        for name, value in region.values.items():
            yield from [] if name in region.free else [op("=", named(name), formula_tree(value))]
        for form, wanted in region.signs:
            yield op(">" if wanted > 0 else "<", formula_tree(form), Const(0))

    return any_of(all_of(described(region)) for region in regions)
