"""A query as scenarios: one for each combination of the finite values that it depends on.

The chance solver weighs the combinations. A scenario has the condition that each stand-in's parent
equals it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import approximate, divide, total, working_digits
from bayesspec.numbers.closed.atoms import Unsolved, estimate
from bayesspec.numbers.closed.forms import from_number, letters_of, multiply
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.values import Real, rational
from bayesspec.query.evaluation import compiled
from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.tree import (
    TRUE,
    Aggregate,
    Const,
    Expr,
    Op,
    Symbol,
    Var,
    all_of,
    chained,
    children,
    equals,
    leaves,
    op,
    product_of,
    rewrite,
    walk,
)
from bayesspec.solve.laws.calculus.idle_laws import quadratic
from bayesspec.solve.laws.checking import checked, without_spread
from bayesspec.solve.laws.copies import LUMPED, Lump, lumped, scaled_term
from bayesspec.solve.laws.families import Law
from bayesspec.solve.laws.formulas import form_of, put, real, value_of
from bayesspec.solve.laws.network import LawNetwork

_WORK_OF_A_SCENARIO = 1000
_MOST_SPELLED_OUT, _FEW_SCENARIOS = 60, 30


class Scenario(NamedTuple):
    """With this probability, the finite parts have these `values`, and only laws are left."""

    weight: Real
    values: dict[Expr, Expr]
    laws: list[Law]
    quantity: Expr
    conditions: list[Expr]
    observations: list[Expr]
    # How many densities of observed values the weight holds already.
    order: int = 0


class ScenarioPlan:
    """What a query needs: the finite `inputs`, the law variables, and the lumps."""

    def __init__(
        self,
        network: LawNetwork,
        quantity: Expr,
        conditions: Sequence[Expr],
        observations: Sequence[Expr],
        spell_out: bool,
    ) -> None:
        self.network, self.spell_out = network, spell_out
        self.trees = [quantity, *conditions, *observations]
        self.inputs: dict[Expr, None] = {}
        self.members: dict[Var, None] = {}
        self.lumps: dict[Expr, Lump] = {}
        self.replaced: dict[Expr, Expr] = {}
        self.tied: dict[Var, Expr] = {}
        self.tilted: dict[Expr, Expr] = {}
        self.scale: Real = 1
        self._seen: set[Var] = set()
        self.held = [c for c in conditions if leaves(c) and not network.has_law(c)]
        self.quantity = self.visited(quantity)
        self.conditions = [self.visited(c) for c in conditions if c not in self.held]
        self.observations = list(map(self.visited, observations))
        for condition in self.held:
            self._above(condition)

    def visited(self, tree: Expr) -> Expr:
        """The tree without aggregates of laws, and with each yes/no law as a number."""
        return rewrite(tree, self._replacement)

    def _replacement(self, node: Expr) -> Expr | None:
        network = self.network
        if node in self.lumps or not leaves(node):
            return node
        if not network.has_law(node):
            self.inputs[node] = None
            self._above(node)
            return node
        if type(node) is Aggregate:
            if node not in self.replaced:
                self.replaced[node] = self._aggregate(node)
            return self.replaced[node]
        if type(node) is not Var:
            return None
        declared = network.declared[node.name]
        if node not in self.members:
            self.members.update(dict.fromkeys(Var(name, node.copy) for name in declared.names))
            for n, parent in enumerate(network.parents(node)):
                if n < len(declared.selectors):
                    self._selector(network.variables[node.name].parents[n], node.copy)
                else:
                    self.visited(parent)
        return op("=", node, Const(1)) if declared.form == "formula" else node

    def _selector(self, parent: Expr, number: int) -> Expr:
        """The finite input that has a parent's value."""
        real = self.network.at_copy(parent, number)
        if not (stand_in := self.network.stand_ins.get(parent)):
            return self.visited(real)
        is_repeated = self.network.finite.variables[stand_in.name].copies
        stand_in = stand_in._replace(copy=number if is_repeated else 0)
        if stand_in not in self.tied:
            self.inputs[stand_in] = None
            self.tied[stand_in] = real
            self.tied[stand_in] = self.visited(real)
        return stand_in

    def _above(self, finite: Expr) -> None:
        network = self.network
        pending = [] if network.is_finite(finite) else leaves(finite)
        while pending:
            if type(node := pending.pop()) is Aggregate:
                pending += [leaf for term in network.terms(node) for leaf in leaves(term)]
            elif type(node) is Var and node.name in network.entangled and node not in self._seen:
                self._seen.add(node)
                if tilt := network.tilts.get(node.name):
                    self.inputs[node] = None
                    self.tilted[node] = network.at_copy(tilt, node.copy)
                for parent in network.variables[node.name].parents:
                    if parent in network.stand_ins:
                        self._selector(parent, node.copy)
                    else:
                        pending += leaves(network.at_copy(parent, node.copy))

    def _aggregate(self, each: Aggregate) -> Expr:
        if each.op == "any":
            return self.visited(op(">=", each._replace(op="count"), Const(1)))
        if each.op == "sum" and (scaled := scaled_term(each.arg)):
            total = op("*", scaled[0], each._replace(arg=scaled[1]))
            return self.visited(op("+", total, op("*", Const(each.copies), scaled[2])))
        terms = self.network.terms(each)
        parts: list[Expr] = []
        if len(alike := self._interchangeable(each, terms)) > 1:
            first, second = (self.network.ancestry([term]) for term in alike[:2])
            if all(map(self.network.is_law, first - second)):
                parts.append(variable := Var(f"#{each.op}{len(self.lumps)}"))
                self.lumps[variable] = Lump(
                    each.op, alike[0], len(alike), frozenset(first - second)
                )
                self.lumps[variable] = self.lumps[variable]._replace(term=self.visited(alike[0]))
                terms = sorted(set(terms) - set(alike), key=terms.index)
        if len(terms) > _MOST_SPELLED_OUT:
            raise Unsolved
        if not parts:
            return self.visited(Op("+" if each.op == "sum" else each.op, tuple(terms)))
        parts += [self.visited(op("count", term) if each.op == "count" else term) for term in terms]
        return chained(FUNCTIONS[each.op].joined_by, parts, Const(0))

    def _interchangeable(self, each: Aggregate, terms: list[Expr]) -> list[Expr]:
        """The terms whose own copies nothing else in the query depends on."""
        network = self.network
        is_nested = any(type(node) is Aggregate for node in walk(each.arg))
        if self.spell_out or each.op not in LUMPED or is_nested or len(terms) < 2:
            return []
        own = network.ancestry(terms[:1]) - network.ancestry(terms[1:2])
        names, shared = {var.name for var in own}, network.ancestry(terms[:1]) - own
        # The aggregate may also be a parent, through which the rest depends on its copies.
        taken: set[Var] = set()
        pending = list(self.trees)
        while pending:
            node = pending.pop()
            if type(node) is Var and (var := Var(node.name, node.copy)) not in taken:
                taken.add(var)
                pending += network.parents(var)
            elif type(node) is Aggregate:
                scaled = node.op == "sum" and scaled_term(node.arg)
                same = node._replace(arg=scaled[1]) if scaled else node
                same = same._replace(op="count") if same.op == "any" else same
                pending += network.terms(node) if same != each else shared
            elif type(node) is Op:
                pending += children(node)
        if all(var.name not in names for var in taken):
            return terms
        return [term for term in terms if taken.isdisjoint(network.ancestry([term]) - shared)]

    def scenarios(self, lean: bool, scaled: bool = True) -> Iterator[Scenario]:
        """Unless `scaled`, the weights lack the common factor `scale`, which can be very long."""
        network, finite = self.network, self.network.finite
        place = {name: position for position, name in enumerate(network.variables)}
        members = sorted(self.members, key=lambda var: (place[var.name], var.copy))
        members = [var for var in members if network.declared[var.name].names[0] == var.name]
        selectors = {
            var: [self._selector(p, var.copy) for p in network.declared[var.name].selectors]
            for var in members
        }
        laws = {
            var: {
                states: law.mapped(partial(self._of_copy, var=var))
                for states, law in network.declared[var.name].laws.items()
            }
            for var in members
        }
        inputs, given = list(self.inputs), all_of(self.held) if self.held else None
        joint: Any = finite.joint(inputs, given) if inputs or given else {(): 1}
        chance = finite.probability(given, None) if given and joint else 1
        scale = divide(rational(chance), total(joint.values())) if joint else 0
        for stand_in in self.tied:
            scale *= len(finite.variables[stand_in.name].states)
        self.scale = rational(scale)
        seen = self._plainly_seen(laws) if len(joint) > _FEW_SCENARIOS else {}
        observed = [laws.pop(var)[()].mapped(partial(put, values=seen)) for var in seen]
        tilts = [Law((), tilt, TRUE) for tilt in self.tilted.values()]
        factors = (*observed, *tilts)
        mentioned = {node for law in factors for tree in law[1:3] for node in walk(tree)}
        used = [each for each in inputs if each in mentioned]
        if (key := (factors, working_digits())) not in network.likelihoods:
            network.likelihoods[key] = (
                used,
                cache(_likelihood(factors, used, len(joint) > _FEW_SCENARIOS)),
            )
        used, likelihood = network.likelihoods[key]
        places = list(map(inputs.index, used))
        order = sum(not law.discrete for law in observed)
        if seen:
            self.observations = [o for o in self.observations if children(o)[0] not in seen]
        trees = [put(tree, seen) for tree in (self.quantity, *self.conditions, *self.observations)]
        Budget().spend(len(joint) * (len(laws) + 0.1) * _WORK_OF_A_SCENARIO)
        is_settled = not (laws or self.tied or trees[1:] or leaves(trees[0]))
        for row, weight in joint.items():
            if not (weight := weight * likelihood(tuple([row[n] for n in places]))):
                continue
            states = dict(zip(inputs, row, strict=True))
            values: dict[Expr, Expr] = {each: Const(state) for each, state in states.items()}
            weight = weight * scale if scaled else weight
            if is_settled:
                yield Scenario(weight, values, [], trees[0], [], [], order)
                continue
            known = partial(put, values=values | seen)
            quantity, *conditions = map(known, trees[: len(self.conditions) + 1])
            conditions += [known(equals(real, states[s])) for s, real in self.tied.items()]
            observations = list(map(known, trees[len(self.conditions) + 1 :]))
            own: list[Law] = []
            for var, options in laws.items():
                law = options[tuple(states[selector] for selector in selectors[var])]
                own.append(
                    checked(network.declared[var.name], law.mapped(known) if values else law, own)
                )
            asked = [*conditions, *observations, *([] if lean else [quantity])]
            own = self._with_lumps(own, values | seen, quantity, asked)
            yield Scenario(weight, values, own, quantity, conditions, observations, order)

    def _plainly_seen(self, laws: dict[Var, dict[Any, Law]]) -> dict[Any, Expr]:
        """The observed variables whose one named law has only finite parents, with their values."""
        seen: dict[Any, Expr] = {}
        sides = [children(observation) for observation in self.observations]
        for var, value in sides:
            law = laws[var].get(()) if type(var) is Var and var in laws else None
            is_plain = law and law.named and not any(map(self.network.has_law, law.named.arguments))
            is_possible = law and (not law.discrete or type(value_of(value)) is int)
            if is_plain and is_possible and [side[0] for side in sides].count(var) == 1:
                seen[var] = value
        return seen

    def _of_copy(self, tree: Expr, var: Var) -> Expr:
        """A law's tree for one copy. Its own variables stay as they are, though it be yes/no."""
        own = {Var(name, var.copy) for name in self.network.declared[var.name].names}
        parents = set(self.network.parents(var))

        def replacement(node: Expr) -> Expr | None:
            if node in own:
                return node
            return self.visited(node) if node in parents else None

        return rewrite(self.network.at_copy(tree, var.copy), replacement)

    def _with_lumps(
        self, laws: list[Law], values: dict[Expr, Expr], quantity: Expr, conditions: list[Expr]
    ) -> list[Law]:
        for variable, lump in self.lumps.items():
            own = [law for law in laws if law.variables[0] in lump.own]
            laws = [law for law in laws if law not in own]
            after = [law for law in laws if variable in law.mentions()]
            position = laws.index(after[0]) if after else len(laws)
            is_asked = after or any(variable in leaves(tree) for tree in conditions)
            in_full = bool(is_asked) or not quadratic(quantity, variable)
            lump = lump._replace(term=put(lump.term, values))
            law = lumped(variable, lump, own, laws[:position], in_full)
            laws.insert(position, without_spread(law))
        return laws


def _likelihood(
    observed: Sequence[Law], inputs: Sequence[Expr], may_round: bool
) -> Callable[[Any], Real]:
    """Their product as one formula, since a grid needs it at each of its many points."""
    if not observed:
        return lambda row: 1
    holds = compiled(all_of(dict.fromkeys(law.support for law in observed)), inputs)
    whole = product_of(law.density for law in observed)
    if all(type(node) is not Op or node.op in ("+", "-", "*", "/") for node in walk(whole)):
        plain = compiled(whole, inputs)
        return lambda row: real(plain(row)) if holds(row) is True else 0
    numbers = {each: Symbol(f"#{n}") for n, each in enumerate(inputs)}
    form = multiply(*(form_of(put(law.density, numbers)) for law in observed))
    # A choice among formulas, such as `if`, is a letter of its own.
    letters: dict[Any, Any] = {
        x: compiled(x, list(numbers.values())) for x in letters_of(form) if isinstance(x, Expr)
    }
    is_rounded = any(atom.kind in ("e", "pi") for atom in getattr(form, "atoms", ()))
    is_rounded &= may_round and letters.keys() == letters_of(form)

    def at(row: Any) -> Real:
        if holds(row) is not True:
            return 0
        point = {x: value(row) for x, value in letters.items()}
        if is_rounded:
            decimals = {x: approximate(value) for x, value in point.items()}
            return from_number(estimate(form, working_digits(), decimals))
        return substitute(form, {x: from_number(value) for x, value in point.items()})

    return at
