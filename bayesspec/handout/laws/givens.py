"""The laws as their author stated them."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from bayesspec.document.maths import Maths
from bayesspec.document.nodes import Block, Equation, Paragraph
from bayesspec.document.symbols import abridged
from bayesspec.handout.narration.narrator import Given, Narrator
from bayesspec.handout.statement import numbers_in
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.values import rational
from bayesspec.query.functions import MIRRORED
from bayesspec.query.tree import (
    TRUE,
    Const,
    Expr,
    Op,
    Var,
    all_of,
    children,
    condition_of,
    conjuncts,
    equals,
    leaves,
    op,
    walk,
)
from bayesspec.solve.laws.calculus.regions import intervals
from bayesspec.solve.laws.declarations import Declared
from bayesspec.solve.laws.families import Law
from bayesspec.solve.laws.model import LawModel
from bayesspec.solve.laws.spelling import query_text
from bayesspec.solve.laws.steps.base import denied
from bayesspec.solve.laws.steps.densities import joint_height
from bayesspec.solve.laws.steps.finding import tidied
from bayesspec.solve.laws.steps.script import (
    as_typed,
    cumulative,
    follows,
    height,
    in_values,
    tell,
    value_letter,
)
from bayesspec.spec.parameter_space import words


def _numbers(tree: Expr) -> Iterator[object]:
    """A statement need not have a numeral for 0, 1 or an exponent."""
    if type(tree) is Const and tree.written and tree.value not in (0, 1):
        yield abs(rational(tree.value))
    for child in children(tree)[: 1 if type(tree) is Op and tree.op == "^" else None]:
        yield from _numbers(child)


def stated(narrator: Narrator, model: LawModel, word: str) -> Given:
    declared, params = model.declared[word], narrator.problem.params
    trees = [
        tree
        for law in declared.laws.values()
        for tree in (law.named.arguments if law.named else (law.density, law.support))
    ]
    numbers, named = numbers_in([getattr(declared.raw, "repeat", None)], params)
    texts = [text for pair in declared.texts().values() for text in pair if text]
    named |= {each for text in texts for each in words(text, params)}
    for tree in trees:
        if declared.form == "law" and all(type(node) in (Op, Const) for node in walk(tree)):
            numbers |= numbers_in([query_text(tree)], params)[0] - {0, 1}
        else:
            numbers |= set(_numbers(tree))
    return Given(frozenset([word]), numbers, named, model.variables[word].parents)


def blocks(narrator: Narrator, model: LawModel, kept: Collection[str]) -> list[Block]:
    say, notation = narrator.say, narrator.notation
    found: list[Block] = []
    named: list[Maths] = []

    def listed() -> list[Block]:
        """The named laws so far, in one sentence."""
        laws, named[:] = list(named), []
        return [Paragraph(say("laws.has", law=say.listed(laws)))] if laws else []

    for declared in dict.fromkeys(d for word, d in model.declared.items() if word in kept):
        if declared.form == "formula":
            continue
        variable = model.variables[declared.names[0]]
        free = variable.parents[len(declared.selectors) :]
        for states, law in declared.laws.items():
            conditions = [
                *map(equals, declared.selectors, states),
                *(x if law.named else op("#at", x) for x in free),
            ]
            given = condition_of(conditions)
            if law.named:
                statement = follows(law.variables[0], law.named, given)
                if not free:
                    narrator.is_new(
                        tell("laws.has", law=follows(law.variables[0], tidied(law.named), given))
                    )
                named.append(notation(statement))
            else:
                found += listed() + _formula(narrator, declared, law, given)
        if variable.copies > 1:
            found += listed()
            key = "laws.copies-given" if variable.parents else "laws.copies"
            own = notation(Var(variable.name))
            found.append(Paragraph(say(key, n=variable.copies, name=own)))
    found += listed()
    for word in (word for word in model.weighted if word in kept):
        outcomes = list(model.variables[word].states)
        values = abridged(list(map(notation.state, outcomes)), outcomes)
        found.append(
            Paragraph(
                say(
                    "laws.weighted",
                    name=notation(Var(word)),
                    values=values,
                    weight=notation(model.weighted[word]),
                )
            )
        )
    roots = [word for word, v in model.variables.items() if not v.parents]
    families = dict.fromkeys(
        model.declared[w].names if w in model.declared else (w,) for w in roots
    )
    if len(families) > 1 and any(word in kept and word in model.declared for word in roots):
        shown = (
            notation(Op("joint", tuple(map(Var, names))) if names[1:] else Var(names[0]))
            for names in families
        )
        found.append(Paragraph(say("laws.roots", names=say.series(shown))))
    return narrator.say.flowed(found)


def _formula(narrator: Narrator, declared: Declared, law: Law, given: Expr | None) -> list[Block]:
    say, notation, (x, *others) = narrator.say, narrator.notation, law.variables
    at = value_letter(x, law.discrete)
    left = joint_height(law.variables) if others else height(x, at, given, law.discrete)
    left = cumulative(x, at, given) if declared.form == "cdf" else left
    rows = _rows(law, declared.form == "density")
    if declared.form == "cdf":
        rows = _with_flat_ends(law, rows)
    letters = {} if others else {x: at}
    shown = in_values(Op("#cases", tuple(rows)) if rows[1:] else rows[0], letters)
    about = notation(Op("joint", law.variables) if others else x)
    key = "laws.joint-density" if others else f"laws.given-{declared.form}"
    lead = say(key, about=about)
    found: list[Block] = [
        Paragraph(lead),
        Equation(notation(left), (("∝" if declared.normalize else "=", notation(shown)),)),
    ]
    return found


def _rows(law: Law, is_density: bool) -> list[Expr]:
    """Each formula as the author wrote it, followed by where it holds."""
    rows: list[Expr] = []
    formula, held = law.density, conjuncts(law.support) * (law.support != TRUE)
    while type(formula) is Op and formula.op == "if":
        condition, then, formula = formula.args
        rows += [then, _where(law, [*held, condition])]
        held.append(denied(condition))
    return [
        *rows,
        formula,
        *([_where(law, held)] if held else []),
        *[Const(0)] * (is_density and law.support != TRUE),
    ]


def _with_flat_ends(law: Law, rows: list[Expr]) -> list[Expr]:
    """A distribution function is 0 before the range of its formulas, and 1 after it."""
    (x,), flat = law.variables, {}
    for bound in conjuncts(law.support):
        if type(bound) is Op and bound.op[0] in "<>" and x in bound.args:
            if bound.args[0] != x:
                bound = Op(MIRRORED.get(bound.op, bound.op), bound.args[::-1])
            flat[bound.op[0]] = [Const(int(bound.op[0] == "<")), denied(bound)]
    return [*flat.get(">", ()), *rows, *flat.get("<", ())]


def _where(law: Law, conditions: list[Expr]) -> Expr:
    """As one interval, if that is what several conditions come to."""
    (x, *others), whole = law.variables, all_of(conditions)
    if others or whole == law.support or leaves(whole) != [x]:
        return whole
    with suppress(Unsolved):
        if len(spans := intervals(x, law.discrete, conditions) or []) == 1:
            return as_typed(x, spans[0], whole, x)
    return whole
