"""The methods for a mean, a variance and a covariance."""

from dataclasses import replace
from itertools import combinations

from bayesspec.numbers.closed.forms import each_term, expanded, factored, letters_of, term
from bayesspec.numbers.values import Real, is_number, sign
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    conjuncts,
    leaves,
    op,
    operands,
    probability,
    product_of,
    square_root_of,
    sum_of,
)
from bayesspec.solve.laws.calculus.idle_laws import quadratic, without_idle
from bayesspec.solve.laws.calculus.integrands import ONE, integrand_of
from bayesspec.solve.laws.distributions import X
from bayesspec.solve.laws.formulas import form_of, is_smooth, put
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps import chances, conditioning, one_law
from bayesspec.solve.laws.steps.base import (
    PLAIN,
    LawSteps,
    constant_choices,
    gathered,
    linear_terms,
)
from bayesspec.solve.laws.steps.densities import introduced, scenarios_of
from bayesspec.solve.laws.steps.finding import is_sample
from bayesspec.solve.laws.steps.integrals import as_law, chain_of, integral_step
from bayesspec.solve.laws.steps.script import Passage, follows, tell, value_letter
from bayesspec.solve.laws.weighing import integrands
from bayesspec.solve.steps.step import Rule, Step

_MOST_TERMS = 8


def combination(terms: list[tuple[Real, Expr]]) -> Expr:
    """aE(X) − bE(Y) + c."""
    whole: Expr | None = None
    for c, part in terms:
        is_less = whole is not None and not letters_of(c) and sign(c) < 0
        size = -c if is_less else c
        piece = (
            tree_of(size)
            if part == ONE
            else part
            if size == 1
            else op("neg", part)
            if size == -1
            else op("*", tree_of(size), part)
        )
        whole = piece if whole is None else op("-" if is_less else "+", whole, piece)
    return whole or Const(0)


def by_name(steps: LawSteps, measure: Measure) -> Step | None:
    (quantity,) = measure.args
    if type(quantity) is not Var and quantity[0] not in ("count", "min"):
        return None
    if type(quantity) is Var and not measure.given and steps.model.parents(quantity):
        return None
    known = steps.law(quantity, measure.given, named=True)
    return known and one_law.moment_from(steps, measure, known)


def of_sample(steps: LawSteps, measure: Measure) -> Step | None:
    """The sum of n like terms has n times the mean; if they are independent, also the variance."""
    (each,) = measure.args
    if type(each) is not Aggregate or each.op != "sum":
        return None
    is_alike = not measure.given or not any(v.copy for v in steps.model.ancestry([measure.given]))
    if not (is_alike if measure.kind == "E" else is_sample(steps, each, measure.given)):
        return None
    one = measure._replace(args=(steps.model.terms(each)[0],))
    rule = Rule("laws.linearity" if measure.kind == "E" else "laws.independence")
    return steps.by(rule, measure, op("*", Const(each.copies), one))


def by_its_values(steps: LawSteps, measure: Measure) -> Step | None:
    """Each of a few values, times the probability of the event on which it has that."""
    given = conjuncts(measure.given)
    terms: list[tuple[Real, Expr]] = [
        (form_of(value), probability(chances.tidy_event(steps, event), given))
        for event, value in constant_choices(measure.args[0])
        if form_of(value)
    ]
    return steps.by(PLAIN, measure, combination(terms)) if terms else None


def by_gathering(steps: LawSteps, measure: Measure) -> Step | None:
    """E(X · XY) is E(X²Y)."""
    factors = operands(measure.args[0], "*")
    if sum(len(leaves(factor)) for factor in factors) == len(leaves(measure.args[0])):
        return None
    tidy = measure._replace(args=(gathered(measure.args[0]),))
    return steps.restated(measure, tidy) if tidy != measure else None


def by_linearity(steps: LawSteps, measure: Measure) -> Step | None:
    (quantity,), given = measure.args, measure.given
    if type(quantity) is not Op or (not is_smooth(quantity) and quantity.op not in "+-"):
        return None
    if len(leaves(quantity)) == 1 and not linear_terms(quantity):
        named = steps.law(leaves(quantity)[0], given, named=True)
        if not named or (not quadratic(quantity, leaves(quantity)[0]) and quantity.op not in "+-"):
            return None
    parts = list(each_term(expanded(form_of(quantity))))
    terms: list[tuple[Real, Expr]] = []
    for part in sorted(parts, key=lambda part: not letters_of(part)):
        content, common, _ = factored(part)
        own = term(pair for pair in common.items() if letters_of(term([pair])))
        size = term((pair for pair in common.items() if not letters_of(term([pair]))), content)
        terms.append(
            (size, steps.simplified(Measure("E", (tree_of(own),), given)) if own != 1 else ONE)
        )
    if len(terms) > _MOST_TERMS or (len(terms) == 1 and terms[0][0] == 1):
        return None
    if not all(part == ONE or is_number(steps.answer(part)) for _, part in terms):
        return None
    return steps.by(Rule("laws.linearity"), measure, combination(terms))


def of_product(steps: LawSteps, measure: Measure) -> Step | None:
    (quantity,), given = measure.args, measure.given
    x = square_root_of(quantity)
    is_mixture = type(x) is Var and not given and not steps.stated(x, given)
    if x and not is_mixture and (x[0] == "sum" or steps.law(x, given, named=True)):
        mean, variance = (Measure(kind, (x,), given) for kind in ("E", "Var"))
        return steps.by(PLAIN, measure, op("+", variance, op("^", mean, Const(2))))
    factors = operands(quantity, "*")
    if (
        len(factors) < 2
        or not all(map(leaves, factors))
        or not steps.are_independent(factors, given)
    ):
        return None
    means = [steps.simplified(Measure("E", (factor,), given)) for factor in factors]
    is_finite = all(is_number(steps.answer(mean)) for mean in means)
    return steps.by(Rule("laws.independence"), measure, product_of(means)) if is_finite else None


def by_conditioning(steps: LawSteps, measure: Measure) -> Step | None:
    """E(Y) = E[E(Y | X)], and Var(Y) = E[Var(Y | X)] + Var[E(Y | X)]."""
    (quantity,), given = measure.args, measure.given
    for x in reversed(leaves(quantity)):
        law = steps.stated(x, given, free=True)
        others = [leaf for leaf in leaves(quantity) if leaf != x]
        if not law or not law.named or x in steps.model.ancestry(others):
            continue
        parents = tuple(dict.fromkeys(leaf for leaf in law.mentions() if leaf != x))
        if not parents or not quadratic(quantity, x) or (measure.kind == "Var" and quantity != x):
            continue
        said = steps.said(tell("laws.given-parent", parent=parents, laws=(follows(x, law.named),)))

        def of(kind: str, tree: Expr) -> Expr:
            """With its constants taken out, if it is linear in one variable."""
            tree = tree_of(form_of(tree))
            if not (line := linear_terms(tree)) or len(line[0]) > 1:
                return Measure(kind, (tree,), given)
            terms: list[tuple[Real, Expr]] = [
                (c if kind == "E" else c * c, Measure(kind, (y,), given))
                for y, c in line[0].items()
            ]
            return combination(terms + [(line[1], ONE)] * bool(kind == "E" and line[1]))

        def twice(outer: str, inner: str, known: Expr = all_of(parents)) -> Expr:  # noqa: B008
            return Measure(outer, (Measure(inner, (quantity,), known),), given)

        if measure.kind == "E":
            mean = of("E", without_idle([law], (), quantity)[1])
            script = Passage(links=(twice("E", "E"),))
            step = steps.by(Rule("laws.total-expectation"), measure, mean, script)
        else:
            formula = op("+", of("E", law.moments[1]), of("Var", law.moments[0]))
            script = Passage(links=(op("+", twice("E", "Var"), twice("Var", "E")),))
            step = steps.by(Rule("laws.total-variance"), measure, formula, script)
        return steps.after([said], step)
    return None


def by_its_law(steps: LawSteps, measure: Measure) -> Step | None:
    (quantity,), given = measure.args, measure.given
    is_extreme = (
        type(quantity) is Op
        and quantity.op in ("min", "max")
        and len(leaves(quantity)) > 1
        and steps.are_independent(quantity.args, given)
    )
    candidates = (
        leaves(quantity)
        if len(leaves(quantity)) == 1
        else [quantity]
        if is_extreme
        else [x for x, _ in chances.subjects(steps, op("<", quantity, ONE))][-1:]
    )
    for x in candidates:
        is_joint = (
            type(x) is Var
            and x.name in steps.model.declared
            and len(steps.model.declared[x.name].names) > 1
            and not given
        )
        named = is_joint or (len(leaves(quantity)) > 1 and not is_extreme)
        if not is_joint and (known := steps.law(x, given, named=named)):
            return one_law.mean_from(steps, measure, x, known)
    return None


def within_event(steps: LawSteps, measure: Measure) -> Step | None:
    """The integral over an event, divided by its probability."""
    (quantity,), given = measure.args, measure.given
    if not given or steps.model.split(given)[1] or not set(leaves(quantity)) <= set(leaves(given)):
        return None
    letters: dict[Expr, Expr] = {}
    x, *others = leaves(given)
    if others:
        scenario, *cases = scenarios_of(steps, quantity, (), given)
        if cases or len(parts := list(integrands(scenario, lean=False))) != 1:
            return None
        whole, inputs = parts[0][2], introduced(steps, scenario.laws, None)
        if whole.whole() or scenario.weight != 1:
            return None
    elif (known := steps.law(x, None)) and known.pieces().kind != "cdf":
        letters, inputs = {X: value_letter(x, known.pieces().kind == "mass")}, [known.step]
        law = as_law(known.pieces(), X)
        whole = integrand_of([law], [put(given, {x: X})], put(quantity, {x: X}))
    else:
        return None
    chance, rule = steps.step(probability(given)), Rule("laws.mean-within")
    step = integral_step(steps, measure, whole, [*inputs, chance], letters=letters, rule=rule)
    if not is_number(step.value) or not isinstance(script := step.detail, Passage):
        return step
    ratio = op("/", tree_of(step.value), tree_of(chance.value))
    links = [op("#times", op("/", ONE, chance.subject), link) for link in script.links[:1]]
    return replace(step, value=form_of(ratio), detail=replace(script, links=(*links, ratio)))


def with_jumps(steps: LawSteps, measure: Measure) -> Step | None:
    """Each jump of the distribution function adds its value times its probability."""
    laws = [scenario.laws for scenario in steps.model.scenarios(measure.args[0], ())]
    if measure.given or list(map(len, laws)) != [1] or not (law := laws[0][0]).jumps:
        return None
    (x,), (quantity,) = law.variables, measure.args
    stages = [p.stage for p in integrand_of([law], (), quantity).portions()]
    atoms = [op("*", put(quantity, {x: at}), tree_of(p)) for at, p in law.jumps]
    links = [sum_of([*atoms, link]) for link in chain_of(stages, {})] or [sum_of(atoms)]
    return steps.worked(
        measure, steps.answer(measure), Passage(links=tuple(links)), rule=Rule("laws.with-jumps")
    )


def variance_of_sum(steps: LawSteps, measure: Measure) -> Step | None:
    """Var(aX + bY + c) = a²Var(X) + b²Var(Y) + 2ab Cov(X, Y)."""
    (quantity,), given = measure.args, measure.given
    if (
        type(quantity) is not Op
        or not (line := linear_terms(quantity))
        or len(line[0]) > _MOST_TERMS
    ):
        return None
    multiples = line[0]
    terms: list[tuple[Real, Expr]] = [
        (c * c, steps.simplified(Measure("Var", (x,), given))) for x, c in multiples.items()
    ]
    is_apart = steps.are_independent(list(multiples), given)
    for (x, a), (y, b) in () if is_apart else combinations(multiples.items(), 2):
        terms.append((2 * a * b, Measure("Cov", (x, y), given)))
    if not all(is_number(steps.answer(part)) for _, part in terms):
        return None
    rule = Rule("laws.independence") if is_apart and len(terms) > 1 else PLAIN
    return steps.by(rule, measure, combination(terms))


def covariance(steps: LawSteps, measure: Measure) -> Step | None:
    """Term by term, where each pair is one variable or two independent ones."""
    given, sides = measure.given, []
    for side in measure.args:
        if not (line := linear_terms(side)):
            return None
        multiples: dict[Expr, Real] = {}
        for x, c in line[0].items():
            for each in steps.model.terms(x) if type(x) is Aggregate and x.op == "sum" else [x]:
                multiples[each] = multiples.get(each, 0) + c
        sides.append(multiples)
    variables = list(dict.fromkeys([*sides[0], *sides[1]]))
    if not is_number(steps.answer(measure)) or not steps.are_independent(variables, given):
        return None
    shared = [x for x in sides[0] if x in sides[1]]
    if len(shared) > _MOST_TERMS:
        return None
    terms: list[tuple[Real, Expr]] = [
        (sides[0][x] * sides[1][x], Measure("Var", (x,), given)) for x in shared
    ]
    return steps.by(
        Rule("laws.covariance-by-terms" if terms else "laws.independence"),
        measure,
        combination(terms),
    )


MEAN: tuple[chances.Method, ...] = (
    *(
        conditioning.by_grid,
        by_name,
        of_sample,
        by_its_values,
        within_event,
        with_jumps,
        by_gathering,
        by_linearity,
        of_product,
        by_conditioning,
    ),
    *(conditioning.by_cases, by_its_law, conditioning.by_integral),
)
VARIANCE: tuple[chances.Method, ...] = (by_name, of_sample, variance_of_sum, by_conditioning)
