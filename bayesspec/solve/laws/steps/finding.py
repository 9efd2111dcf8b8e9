"""Finding a quantity's law by name: as declared, or by a rule for sums and counts."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from bayesspec.numbers.closed.functions import ln
from bayesspec.numbers.values import INFINITE, is_number
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    conjuncts,
    leaves,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.laws.calculus.integrands import integrand_of
from bayesspec.solve.laws.calculus.pieces import pieces_of
from bayesspec.solve.laws.checking import checked
from bayesspec.solve.laws.copies import added
from bayesspec.solve.laws.distributions import Piecewise, X, of_law
from bayesspec.solve.laws.families import Law, Named, family
from bayesspec.solve.laws.formulas import form_of, put
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps.base import KnownLaw, LawSteps, fixed_by, joined, linear_terms
from bayesspec.solve.laws.steps.integrals import chain_of
from bayesspec.solve.laws.steps.script import (
    Line,
    cumulative,
    follows,
    height,
    in_cases,
    shown,
    tell,
    value_letter,
)
from bayesspec.solve.laws.summaries import is_normal
from bayesspec.solve.steps.step import Step

Finder = Callable[[LawSteps, Expr, Expr | None], KnownLaw | None]


def by_name(step: Step, named: Named) -> KnownLaw:
    return KnownLaw(step, named, cache(partial(of_law, named)), False)


def tidied(named: Named) -> Named:
    """With its arguments worked out, unless the author wrote them so."""
    arguments = (a if type(a) is Const else tree_of(form_of(a)) for a in named.arguments)
    return Named(named.family, tuple(arguments))


def declared(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    if not (law := steps.stated(quantity, given)) or len(law.variables) > 1:
        return None
    assert type(quantity) is Var
    declaration = steps.model.declared[quantity.name]
    parents = set(steps.model.parents(quantity))
    told = joined(c for c in conjuncts(given) if parents & fixed_by(c).keys())
    if law.named:
        named = tidied(law.named)
        decimal = steps.is_decimal(*law.named.arguments)
        is_any = not told or not parents
        line = tell(
            "laws.has", law=follows(Var(quantity.name) if is_any else quantity, named, told)
        )
        return by_name(steps.said(line, decimal=decimal), named)
    ready = checked(declaration, law, ())
    at = value_letter(quantity, law.discrete)
    found = pieces_of(
        put(ready.density, {quantity: X}), X, law.discrete, [put(ready.support, {quantity: X})]
    )
    if ready.jumps:
        return None
    pieces = Piecewise("mass" if law.discrete else "density", tuple(found))
    density = shown(height(quantity, at, told, law.discrete), in_cases(pieces, at))
    lines: list[Line] = []
    if declaration.form == "cdf":
        slope = op("#prime", cumulative(quantity, at, told))
        lines = [tell("laws.differentiate"), density._replace(links=(slope, *density.links))]
    elif declaration.normalize:
        lines = [*normalizing(law, {quantity: at}), density]
    elif parents:
        lines = [density]
    return KnownLaw(steps.said(*lines, decimal=steps.is_decimal(law.density)), None, lambda: pieces)


def normalizing(law: Law, letters: dict[Expr, Expr]) -> list[Line]:
    """The constant that makes a formula integrate to 1."""
    portions = integrand_of([law], ()).portions(tidy=True)
    area = integrand_of([law], ()).total()
    links = (*chain_of([portion.stage for portion in portions], letters), tree_of(area))
    return [tell("laws.find-constant"), shown(*links), tell("laws.divide-by-it")]


def counted(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """A count of independent trials is binomial."""
    if type(quantity) is not Aggregate or quantity.op != "count":
        return None
    if not is_sample(steps, quantity, given):
        return None
    trial = steps.step(
        steps.simplified(probability(steps.model.terms(quantity)[0], conjuncts(given)))
    )
    named = Named(family("Binomial"), (Const(quantity.copies), tree_of(trial.value)))
    line = tell("laws.trials", n=Const(quantity.copies), law=follows(quantity, named, given))
    return by_name(steps.said(line, inputs=[trial]), named)


def is_sample(steps: LawSteps, each: Aggregate, given: Expr | None) -> bool:
    """Whether its terms are independent and alike."""
    terms = steps.model.terms(each)
    told = steps.model.ancestry([given]) if given else set()
    return steps.are_independent(terms[:2], given) and not any(var.copy for var in told)


def summed(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """Independent terms of one family, whose parameters add up."""
    if type(quantity) is Aggregate and quantity.op == "sum" and is_sample(steps, quantity, given):
        one = steps.law(steps.model.terms(quantity)[0], given, named=True)
        if not one or not one.named or not (total := added(one.named, quantity.copies)):
            return None
        parts, named = [one], tidied(total)
    else:
        line = linear_terms(quantity)
        if not line or line[1] or len(line[0]) < 2 or set(line[0].values()) != {1}:
            return None
        if not steps.are_independent(list(line[0]), given):
            return None
        parts = [law for term in line[0] if (law := steps.law(term, given, named=True))]
        laws = [each for part in parts if part.named and (each := part.named.general())]
        if len(laws) < len(line[0]):
            return None
        size = laws[0].family.adds
        if len({(law.family, *map(form_of, law.arguments[size:])) for law in laws}) > 1:
            return None
        sums = (sum_of(law.arguments[n] for law in laws) for n in range(size))
        named = tidied(Named(laws[0].family, (*sums, *laws[0].arguments[size:])))
    if named.family.name == "Normal":
        return None
    said = tell(f"laws.sum-{named.family.name}", law=follows(quantity, named, given))
    return by_name(steps.said(said, inputs=[part.step for part in parts]), named)


def normal(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """What is linear in normal variables is normal, with the mean and variance that it has."""
    if not leaves(quantity) or not is_normal(steps.model, (quantity,), given):
        return None
    if type(quantity) is Var and given and quantity in steps.model.ancestry([given]):
        return None
    mean, variance = (steps.step(Measure(kind, (quantity,), given)) for kind in ("E", "Var"))
    if not is_number(variance.value) or not variance.value:
        return None
    named = Named(family("Normal"), (tree_of(mean.value), tree_of(variance.value)))
    key = "laws.normal-mixture" if type(quantity) is Var else "laws.normal-sum"
    line = tell(key, law=follows(quantity, named, given))
    return by_name(steps.said(line, inputs=[mean, variance]), named)


def share_of_total(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """Given the total of independent Poisson counts, one of them is binomial."""
    if type(given) is not Op or given.op != "=" or leaves(given.args[1]):
        return None
    total, seen = given.args
    line = linear_terms(total)
    terms = steps.model.terms(total) if type(total) is Aggregate else line and line[0]
    if not terms or quantity not in terms or quantity == total:
        return None
    laws = [steps.law(each, None, named=True) for each in (quantity, total)]
    means = [
        law.named.arguments[0]
        for law in laws
        if law and law.named and law.named.family.name == "Poisson"
    ]
    if len(means) < 2:
        return None
    named = tidied(Named(family("Binomial"), (seen, op("/", *means))))
    said = tell("laws.share", share=op("/", *means), law=follows(quantity, named, given))
    return by_name(steps.said(said, inputs=[law.step for law in laws if law]), named)


def least(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """The first of some independent exponential or geometric waits is such a wait too."""
    if type(quantity) is Aggregate and quantity.op == "min" and is_sample(steps, quantity, given):
        parts, times = steps.model.terms(quantity)[:1], Const(quantity.copies)
    elif type(quantity) is Op and quantity.op == "min":
        parts, times = list(quantity.args), Const(1)
    else:
        return None
    laws = [law for part in parts if (law := steps.law(part, given, named=True))]
    waits = [law.named for law in laws if law.named and law.named.family.tail]
    if len(waits) < len(parts) or len({wait.family.name for wait in waits}) > 1:
        return None
    if not steps.are_independent(parts, given):
        return None
    own = family(waits[0].family.name)

    def all_beyond(factors: Iterable[Expr]) -> Expr:
        return product_of(factors) if times == Const(1) else op("^", product_of(factors), times)

    def tails(at: Expr) -> Expr:
        return all_beyond(tidied(wait).formula(wait.family.tail, at) for wait in waits)

    unit = form_of(tails(Const(1)))
    named = Named(own, (tree_of(1 - unit if own.discrete else -ln(unit)),))
    at = value_letter(quantity, own.discrete)
    beyond = [Measure("P", (op(">", each, at),), given) for each in (quantity, *parts)]
    lines: list[Line] = [
        tell("laws.least"),
        shown(beyond[0], all_beyond(beyond[1:]), tails(at), named.formula(own.tail, at)),
        tell("laws.that-is", law=follows(quantity, named, given)),
    ]
    return by_name(steps.said(*lines, inputs=[law.step for law in laws]), named)


def thinned(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """The successes among a Poisson number of trials are Poisson."""
    law = None if given else steps.stated(quantity, None, free=True)
    if not law or not law.named or law.named.family.name != "Binomial":
        return None
    trials, p = law.named.arguments
    before = steps.law(trials, None, named=True) if type(trials) is Var else None
    if not before or not before.named or before.named.family.name != "Poisson" or leaves(p):
        return None
    (mean,), k, n = before.named.arguments, value_letter(quantity, True), value_letter(trials)
    kept, lost = (tree_of(form_of(op("*", mean, share))) for share in (p, op("-", Const(1), p)))
    named, own = Named(before.named.family, (kept,)), Named(law.named.family, (n, p))

    def summed_up(*factors: Expr) -> Expr:
        return op("#sum", op("#times", *factors), n, k, Const(INFINITE))

    def power_term(base: Expr, exponent: Expr) -> Expr:
        return op("/", op("^", base, exponent), op("factorial", exponent))

    heights = height(trials, n, None, True), height(quantity, k, op("=", trials, n), True)
    outside = op("*", power_term(kept, k), op("exp", op("neg", mean)))
    chain = shown(
        height(quantity, k, None, True),
        summed_up(*heights),
        summed_up(
            before.named.formula(named.family.density, n), own.formula(own.family.density, k)
        ),
        op("#times", outside, summed_up(power_term(lost, op("-", n, k)))),
        op("#times", outside, op("exp", lost)),
        named.formula(named.family.density, k),
    )
    lines: list[Line] = [
        tell("laws.given-parent", parent=(trials,), laws=(follows(quantity, law.named),)),
        tell("laws.total-probability"),
        chain,
        tell("laws.that-is", law=follows(quantity, named)),
    ]
    return by_name(steps.said(*lines, inputs=[before.step]), named)
