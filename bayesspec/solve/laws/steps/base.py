"""What every method for laws may ask of the deriver, and what the model's structure tells it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from bayesspec.core.budget import Budget
from bayesspec.core.graphs import reachable
from bayesspec.numbers.closed.forms import expanded, letters_of
from bayesspec.numbers.closed.roots import linear
from bayesspec.numbers.values import Real, Value, is_number
from bayesspec.query.functions import OPPOSITE
from bayesspec.query.measures import APPROXIMATIONS
from bayesspec.query.tree import (
    TRUE,
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    assignment,
    condition_of,
    conjuncts,
    leaves,
    negation,
    walk,
)
from bayesspec.solve.laws.distributions import Piecewise
from bayesspec.solve.laws.families import Law, Named
from bayesspec.solve.laws.formulas import form_of, is_smooth, put, value_of
from bayesspec.solve.laws.model import LawModel
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps.script import Line, Passage
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Detail, Rule, Step, uses_decimals

T = TypeVar("T")
PLAIN = Rule("laws.plain")


class KnownLaw(NamedTuple):
    """A quantity's law, with the step that finds it. It has a name, or formulas in pieces."""

    step: Step
    named: Named | None
    pieces: Callable[[], Piecewise]
    # Whether the step shows its formulas.
    is_written: bool = True


def joined(conditions: Iterable[Expr]) -> Expr | None:
    return condition_of(dict.fromkeys(conditions))


def fixed_by(given: Expr | None) -> dict[Expr, Expr]:
    """What the conditions say each thing is. An event is true, and one that is denied is false."""
    fixed: dict[Expr, Expr] = {}
    for part in conjuncts(given):
        fixed[part] = Const(True)
        if type(part) is Op and part.op == "not":
            fixed[part.args[0]] = Const(False)
        elif type(part) is Op and part.op == "=" and not leaves(part.args[1]):
            fixed[part.args[0]] = part.args[1]
    return fixed


def gathered(quantity: Expr) -> Expr:
    """0 + X is X, and X · X · Y is X²Y."""
    if type(quantity) is Op and not is_smooth(quantity):
        return Op(quantity.op, tuple(map(gathered, quantity.args)))
    if type(quantity) is Op and leaves(quantity):
        with suppress(ArithmeticError):
            tidy = tree_of(form_of(quantity))
            return min(tidy, quantity, key=lambda tree: sum(1 for _ in walk(tree)))
    return quantity


def has_choice(*trees: Expr) -> bool:
    return any(type(node) is Op and node.op == "if" for tree in trees for node in walk(tree))


def denied(event: Expr) -> Expr:
    if type(event) is Op and event.op in ("<", "<=", ">", ">="):
        return Op(OPPOSITE[event.op], event.args)
    return negation(event)


def choices(quantity: Expr) -> list[tuple[Expr, Expr]]:
    """The event and the formula of each branch of `if(…)`."""
    if type(quantity) is not Op or quantity.op != "if":
        return [(TRUE, quantity)]
    condition, *sides = quantity.args
    return [
        (event if inner == TRUE else all_of([event, *conjuncts(inner)]), formula)
        for event, side in zip((condition, denied(condition)), sides, strict=True)
        for inner, formula in choices(side)
    ]


def constant_choices(quantity: Expr) -> list[tuple[Expr, Expr]]:
    found = choices(quantity)
    return found if found[1:] and not any(leaves(value) for _, value in found) else []


def linear_terms(quantity: Expr) -> tuple[dict[Expr, Real], Real] | None:
    """The multiple of each of its variables, and the constant."""
    try:
        form = expanded(form_of(quantity))
    except ArithmeticError:
        return None
    terms = {}
    for leaf in leaves(quantity):
        if not (line := linear(form, leaf)) or letters_of(line[0]) & set(leaves(quantity)):
            return None
        terms[leaf], form = line
    return None if any(isinstance(name, tuple) for name in letters_of(form)) else (terms, form)


def is_all_chance(model: LawModel, query: Expr) -> bool:
    """Whether no law, and no measure that only laws have, comes into it."""
    is_ours = any(
        type(n) is Measure and n.kind in (*APPROXIMATIONS, "density", "cdf") for n in walk(query)
    )
    names = {
        var.name for node in walk(query) if type(node) is Var for var in model.ancestry([node])
    }
    return not is_ours and model.is_finite(query) and names.isdisjoint(model.declared)


class LawSteps(Deriver):
    model: LawModel
    query: Expr
    # A quantile goes by the letter of the question that it comes from.
    asked_as: dict[Expr, Expr]

    @abstractmethod
    def law(self, quantity: Expr, given: Expr | None, named: bool = False) -> KnownLaw | None:
        """Its law, if a book would find that; if `named`, only one that has a name."""

    def answer(self, query: Expr) -> Value:
        return self.model.exactly(query)

    def by(self, rule: Rule, subject: Expr, formula: Expr, detail: Detail | None = None) -> Step:
        steps = {leaf: self.step(leaf) for leaf in leaves(formula)}
        value = value_of(formula, lambda leaf: steps[leaf].value)
        decimal = self.is_decimal(formula) or any(step.decimal for step in steps.values())
        return Step(rule, subject, value, formula, (*steps.values(),), "", detail, decimal=decimal)

    def defined(self) -> set[Expr]:
        names = self.model.binder.names
        return {names.definition(word).expr for word in names.definitions}

    def is_decimal(self, *trees: Expr) -> bool:
        return uses_decimals(*trees)

    def worked(
        self,
        subject: Expr,
        value: Value,
        script: Passage,
        inputs: Iterable[Step] = (),
        rule: Rule = PLAIN,
    ) -> Step:
        inputs = tuple(inputs)
        decimal = any(step.decimal for step in inputs) or self.is_decimal(subject)
        return Step(rule, subject, value, None, inputs, "", script, decimal=decimal)

    def said(
        self, *lines: Line, inputs: Iterable[Step] = (), figure: Any = None, decimal: bool = False
    ) -> Step:
        """A step that establishes something other than a number."""
        inputs = tuple(inputs)
        decimal = decimal or any(step.decimal for step in inputs)
        script = Passage(lines, figure=figure)
        for step in self._steps.values():
            if step.detail == script:
                return step
        subject = Var(f"#said{len(self._steps)}")
        self._steps[subject] = Step(PLAIN, subject, "", None, inputs, "", script, decimal=decimal)
        return self._steps[subject]

    def after(self, earlier: Sequence[Step], step: Step) -> Step:
        return replace(step, inputs=(*earlier, *step.inputs))

    def restated(self, subject: Expr, simpler: Expr, *before: Line) -> Step:
        """The working of a simpler measure, with that as its first link."""
        step = self.step(simpler)
        if (
            not isinstance(script := step.detail or Passage(), Passage)
            or step.rule.silent
            or type(step.value) in (dict, Piecewise)
        ):
            return self.by(PLAIN, subject, simpler, Passage(before) if before else None)
        script = replace(script, before=(*before, *script.before), links=(simpler, *script.links))
        return replace(step, subject=subject, detail=script)

    def attempt(self, job: Callable[[], T | None]) -> T | None:
        """None if it is too much work, or has no closed form."""
        try:
            return Budget().attempt(job)
        except ArithmeticError:
            return None

    def are_independent(self, trees: Sequence[Expr], given: Expr | None = None) -> bool:
        """Whether the declarations make them so, under the conditions."""
        parts = self.components(trees, given)
        return sum(map(len, parts)) == len(set().union(*parts))

    def components(self, trees: Sequence[Expr], given: Expr | None) -> list[set[object]]:
        """For each tree, the unknown variables that are tied to its own."""
        model, conditions = self.model, conjuncts(given)
        known = {pair[0] for c in conditions if (pair := assignment(c))}
        known |= {x for x, value in fixed_by(given).items() if type(x) is Var}

        def own(tree: Expr) -> set[object]:
            """The draws from one urn count as one variable."""
            found: set[object] = set()
            for leaf in leaves(tree):
                if type(leaf) is Aggregate:
                    found.update(*map(own, model.terms(leaf)))
                elif type(leaf) is Var and leaf not in known:
                    found.add(
                        leaf._replace(field="") if model.variables[leaf.name].replace else leaf.name
                    )
            return found

        cliques = [own(c) for c in conditions]
        for var in model.ancestry([*trees, *conditions]):
            family = (var, *model.parents(var), *self._mates(var))
            cliques.append({x for tree in family for x in own(tree)})
        touching: dict[object, list[set[object]]] = {}
        for clique in cliques:
            for x in clique:
                touching.setdefault(x, []).append(clique)

        def tied(x: object) -> list[object]:
            return [y for clique in touching.get(x, ()) for y in clique]

        return [set(reachable(own(tree), tied)) for tree in trees]

    def _mates(self, var: Var) -> list[Expr]:
        """The variables with which it has a joint density."""
        declared = self.model.declared.get(var.name)
        return [Var(name) for name in declared.names if name != var.name] if declared else []

    def simplified(self, measure: Measure) -> Measure:
        """With known values put in, and without the conditions that make no difference."""
        model, given = self.model, measure.given
        values = {
            x: v for x, v in fixed_by(given).items() if type(x) is Var and is_number(value_of(v))
        }
        args = tuple(put(arg, values) for arg in measure.args)
        args = tuple(map(gathered, args)) if args != measure.args else args
        if not given or not any(map(leaves, args)):
            return (
                measure._replace(args=args, given=None)
                if values and not any(map(leaves, args))
                else measure
            )
        tied = set().union(*self.components(args, given))
        near = {
            leaf for x in tied if type(x) is Var for p in model.parents(x) for leaf in leaves(p)
        }
        near |= {leaf for arg in args for leaf in leaves(arg)}
        kept = []
        for part in conjuncts(given):
            variables = [x for x in leaves(part) if type(x) is Var]
            above = [each for x in variables for each in (*model.parents(x), *self._mates(x))]
            touched = set().union(*self.components([part, *above], given))
            if touched & tied or near & set(leaves(part)):
                kept.append(part)
        # A value that is kept for nothing else may still be part of another condition.
        needed = {leaf for part in kept for leaf in leaves(part)}
        kept = [part for part in conjuncts(given) if part in kept or needed & set(leaves(part))]
        return Measure(measure.kind, args, joined(kept))

    def stated(self, var: Expr, given: Expr | None, free: bool = False) -> Law | None:
        """A variable's law as declared, if the conditions fix its parents and tell no more of it.

        If they may be `free`, the parents that are numbers need not be fixed.
        """
        model, fixed = self.model, fixed_by(given)
        if type(var) is not Var or not (declared := model.declared.get(var.name)):
            return None
        if given and var in model.ancestry([given]):
            return None
        parents = model.parents(var)
        selectors = parents[: len(declared.selectors)]
        if any(parent not in fixed for parent in (selectors if free else parents)):
            return None
        law = declared.laws.get(tuple(value_of(fixed[parent]) for parent in selectors))
        return law and law.mapped(lambda tree: put(model.at_copy(tree, var.copy), fixed))
