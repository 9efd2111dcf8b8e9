"""A law in pieces: by summing variables out, or case by case."""

from collections.abc import Callable, Sequence
from itertools import islice, pairwise

from bayesspec.numbers.arithmetic import by_size, compare, divide
from bayesspec.numbers.closed.forms import multiply
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.integrals import total_of
from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, Real
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    conjuncts,
    equals,
    leaves,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.laws.calculus.integrands import ONE, Portion
from bayesspec.solve.laws.calculus.iterated import Stage
from bayesspec.solve.laws.calculus.regions import Bounds, cells
from bayesspec.solve.laws.distributions import Kind, Piecewise, X, at_letter
from bayesspec.solve.laws.families import Law, behind
from bayesspec.solve.laws.formulas import form_of, real
from bayesspec.solve.laws.scenarios import Scenario
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps.base import KnownLaw, LawSteps, gathered, has_choice, joined
from bayesspec.solve.laws.steps.finding import declared, normalizing
from bayesspec.solve.laws.steps.integrals import chain_of, in_polar, iterated
from bayesspec.solve.laws.steps.script import (
    Line,
    PlaneRegion,
    Plot,
    distinct_links,
    follows,
    formula_in,
    height,
    in_cases,
    in_values,
    shown,
    summed_over,
    tell,
    value_letter,
    whole_numbers,
    within,
)
from bayesspec.solve.laws.weighing import integrands
from bayesspec.solve.steps.step import Step

MOST_SCENARIOS, _MOST_PIECES = 6, 6
# A density that happens to be one of these is not called so.
_RARE = ("Beta", "Gamma")


def scenarios_of(
    steps: LawSteps, quantity: Expr, conditions: Sequence[Expr], given: Expr | None
) -> list[Scenario]:
    """With each copy by itself, and with the conditions that fix finite parents taken as known."""
    found = steps.model.scenarios(quantity, [*conditions, *conjuncts(given)], (), True, lean=False)
    return list(map(_without_idle_laws, islice(found, MOST_SCENARIOS + 1)))


def _without_idle_laws(scenario: Scenario) -> Scenario:
    quantity = gathered(scenario.quantity) if scenario.values else scenario.quantity
    needed = (leaf for tree in (quantity, *scenario.conditions) for leaf in leaves(tree))
    return scenario._replace(quantity=quantity, laws=behind(needed, scenario.laws))


def introduced(steps: LawSteps, laws: Sequence[Law], given: Expr | None) -> list[Step]:
    """What is said of some variables' own densities before they are put into an integral."""
    found = []
    for law in laws:
        x = law.variables[0]
        if type(x) is not Var or not (declaration := steps.model.declared.get(x.name)):
            continue
        if len(law.variables) > 1:
            if declaration.normalize:
                cases = op(
                    "#cases", in_values(tree_of_density(law)), in_values(law.support), Const(0)
                )
                lines = normalizing(declaration.laws[()], {})
                found.append(steps.said(*lines, shown(joint_height(law.variables), cases)))
        elif known := declared(steps, x, given):
            told = given if steps.model.parents(x) else None
            found += [known.step, *spelled_out(steps, x, told, known)]
        elif law.named and declaration.form == "law":
            parents = tuple(leaf for leaf in law.mentions() if leaf != x)
            line = tell("laws.given-parent", parent=parents, laws=(follows(x, law.named),))
            found.append(steps.said(line) if parents else steps.said())
    return found


def tree_of_density(law: Law) -> Expr:
    forms = {
        cell.form
        for cell in cells(dict.fromkeys(law.variables, False), [law.support], ONE, [law.density])
    }
    return tree_of(forms.pop()) if len(forms) == 1 else law.density


def spelled_out(
    steps: LawSteps, quantity: Expr, given: Expr | None, known: KnownLaw, asked: bool = False
) -> list[Step]:
    """A named law's formula. The normal law has Φ instead, unless its density is `asked` for."""
    if known.is_written or not known.named or (known.named.family.name == "Normal" and not asked):
        return []
    discrete = known.named.family.discrete
    at, pieces = value_letter(quantity, discrete), known.pieces()
    cases = in_cases(pieces, at)
    if discrete and len(pieces.pieces) == 1:
        formula = known.named.formula(known.named.family.density, at)
        cases = op("#cases", formula, whole_numbers(at, *pieces.pieces[0][:2]))
    line = shown(height(quantity, at, given, discrete), cases)
    return [
        steps.said(
            tell("laws.its-mass" if discrete else "laws.its-density", about=quantity),
            line,
            inputs=[known.step],
        )
    ]


def joint_height(variables: Sequence[Expr], change: dict[Expr, Expr] | None = None) -> Expr:
    points = (op("=", x, (change or {}).get(x) or in_values(x)) for x in variables)
    return Measure("density", (all_of(points),))


def product_of_heights(laws: Sequence[Law], change: dict[Expr, Expr]) -> Expr:
    """f(x) f(y | x), or f(x, y)."""
    factors: list[Expr] = []
    for law in laws:
        x, *others = law.variables
        parents = [leaf for leaf in dict.fromkeys(law.mentions()) if leaf not in law.variables]
        given = joined(op("=", p, change.get(p) or in_values(p)) for p in parents)
        at = change.get(x) or in_values(x)
        factors.append(
            joint_height(law.variables, change) if others else height(x, at, given, law.discrete)
        )
    return product_of(factors)


def by_pieces(
    shares: Sequence[tuple[Real, Portion]],
    at: Expr,
    subject: Expr,
    kind: Kind,
    link: Callable[[list[Stage]], Expr | None] = lambda _: None,
    with_integrals: bool = True,
) -> list[Line]:
    """For each range of the value, the integrals that hold there, each with its weight."""
    spans = [portion.free[0] for _, portion in shares]
    if kind == "mass":
        ranges = list(dict.fromkeys(span.ends for span in spans if span.low != span.high))
    else:
        ranges = list(pairwise(sorted({end for span in spans for end in span.ends}, key=by_size)))
    lines = in_polar([portion.stage for _, portion in shares])
    for low, high in ranges if len(ranges) <= _MOST_PIECES else ():
        held = [
            (share, stage)
            for share, ((span,), stage) in shares
            if compare(span.low, low) <= 0 <= compare(span.high, high)
        ]
        value = real(total_of([multiply(share, real(stage.value)) for share, stage in held]))
        if not held or (kind == "cdf" and value == 1):
            continue
        stages = [stage for _, stage in held]
        links = [link(stages), *chain_of(stages, {X: at})[: 1 + (len(stages[0].spans) > 1)]]
        if any(share != 1 for share, _ in held):
            links = [sum_of(op("#times", tree_of(s), iterated(each, {X: at})) for s, each in held)]
        links = links if with_integrals else [link(stages) if held[0][0] == 1 else None]
        where = within(at, low, high, ("<=" if kind == "cdf" else "<", "<"))
        if kind == "mass":
            # The first value may have a cell of its own, though the same formula holds there.
            own = [
                (s.low, stage.value)
                for _, ((s,), stage) in shares
                if type(low) is int and s.ends == (low - 1,) * 2
            ]
            is_same = len(own) == 1 and own[0][1] == substitute(value, {X: real(own[0][0])})
            where = whole_numbers(at, own[0][0] if is_same else low, high)
        links.append(formula_in(value, {X: at}))
        lines += [tell("laws.for", where=where)] * ((low, high) != (MINUS_INFINITE, INFINITE))
        lines.append(shown(subject, *distinct_links(links)))
    return lines


def concluded(
    steps: LawSteps,
    quantity: Expr,
    given: Expr | None,
    lines: list[Line],
    inputs: Sequence[Step],
    figure: PlaneRegion | None = None,
    first: Sequence[Expr] = (),
) -> KnownLaw | None:
    found = steps.answer(Measure("dist", (quantity,), given))
    if not isinstance(found, Piecewise):
        return None
    discrete = found.kind == "mass"
    at = value_letter(quantity, discrete)
    if found.kind != "cdf":
        subject = height(quantity, at, given, discrete)
        lines += [
            tell("laws.differentiate" if first else "laws.so"),
            shown(subject, *first, in_cases(found, at)),
        ]
    is_mixture = type(quantity) is Var and bool(steps.model.parents(quantity))
    named = (
        found.named
        if found.named and (is_mixture or found.named.family.name not in _RARE)
        else None
    )
    if named:
        lines.append(tell("laws.that-is", law=follows(quantity, named, given)))
    step = steps.said(
        *lines, inputs=inputs, figure=figure or (None if discrete else Plot(quantity, found))
    )
    return KnownLaw(step, named, lambda: found)


def by_summing_out(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """A marginal law, or that of a sum, a product or a ratio."""
    if given and not steps.model.is_finite(given):
        return None
    scenario, *others = scenarios_of(steps, quantity, (), given)
    parts = list(integrands(scenario, lean=False))
    if others or len(parts) != 1 or not 1 < len((whole := parts[0][2]).axes) <= 3:
        return None
    discrete = whole.whole().issuperset(leaves(whole.quantity))
    free = whole._replace(axes={X: discrete, **whole.axes}, quantity=ONE, free=(X,))
    if not (solution := free.solution(whole.quantity, X)) or not (
        solved := free.solved(whole.quantity, X)
    ):
        return None
    at = value_letter(quantity, discrete)
    kind: Kind = "mass" if discrete else "density"
    subject, (variable, tree, factor) = height(quantity, at, given, discrete), solution
    body = product_of_heights(scenario.laws, {variable: in_values(tree, {X: at})})
    body = body if factor == ONE else op("*", in_values(_jacobian(factor), {X: at}), body)
    for x, is_whole in reversed(solved.axes.items()):
        body = body if x == X else summed_over(Bounds(x, is_whole, MINUS_INFINITE, INFINITE), body)
    is_sum = type(quantity) is not Op or quantity.op in ("+", "-")
    key = (
        "laws.marginal"
        if type(quantity) is Var
        else "laws.convolution"
        if is_sum
        else "laws.change-variable"
    )
    if type(quantity) is Var and steps.model.parents(quantity):
        key = "laws.total-probability"
    lines: list[Line] = [tell(key, about=quantity), shown(subject, body)]
    lines += by_pieces([(1, p) for p in solved.portions(tidy=True)], at, subject, kind)
    figure = None
    if len(whole.axes) == 2 and not whole.whole():
        figure = PlaneRegion(
            tuple(cells(whole.axes, whole.supports, ONE, whole.densities)), (), None
        )
    return concluded(
        steps,
        quantity,
        given,
        lines,
        introduced(steps, scenario.laws, given),
        figure if type(quantity) is Var else None,
    )


def case_of(scenario: Scenario) -> list[Expr]:
    """The values of the finite variables, as events."""
    known = scenario.values
    own = (x for x in known if type(x) is Var or not known.keys() >= set(leaves(x)))
    events = (equals(x, v.value) for x in own if type(v := known[x]) is Const)
    return [event for event in events if "#" not in str(leaves(event)[0][0])]


def over_cases(
    steps: LawSteps, scenarios: Sequence[Scenario], sign: str, at: Expr, kind: str = "P"
) -> list[Expr]:
    """The law of total probability, for the event that their quantity is so related to a value."""
    terms = []
    for scenario in scenarios:
        if not (case := case_of(scenario)) or has_choice(scenario.quantity):
            return []
        inner = steps.simplified(probability(scenario.quantity, case))
        about = inner.args[0]
        event = op(sign, op("#spelled", about) if type(about) is Op else about, at)
        terms.append(op("*", probability(all_of(case)), Measure(kind, (event,), inner.given)))
    return [sum_of(terms)] if 1 < len(terms) <= MOST_SCENARIOS else []


def by_each_value(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """A mixture's density; or a whole-valued function's masses, by the event that it is k."""
    discrete = steps.model.is_whole(quantity)
    if (
        given
        or not (discrete or steps.model.is_continuous(quantity))
        or quantity[0] in ("min", "max")
    ):
        return None
    scenarios, at = scenarios_of(steps, quantity, (), None), value_letter(quantity, discrete)
    subject = height(quantity, at, None, discrete)
    parts = list(integrands(scenarios[0], lean=False)) if discrete else []
    lines: list[Line]
    if total := over_cases(steps, scenarios, "=", at, subject.kind):
        lines = [tell("laws.total-probability"), shown(subject, *total)]
    elif len(scenarios) == len(parts) == 1 and (free := at_letter(parts[0][2], "mass")):
        lines = by_pieces([(1, p) for p in free.portions()], at, subject, "mass")
    else:
        return None
    inputs = [s for each in scenarios for s in introduced(steps, each.laws, joined(case_of(each)))]
    return concluded(steps, quantity, None, lines, inputs)


def _jacobian(factor: Expr) -> Expr:
    """1 / |1 / y| is |y|."""
    (slope,) = children(children(factor)[1])
    inverse = tree_of(divide(1, form_of(slope)))
    if inverse[0] == "/" and children(inverse)[0] == ONE:
        return op("/", ONE, op("abs", children(inverse)[1]))
    return op("abs", inverse) if leaves(inverse) else tree_of(form_of(factor))
