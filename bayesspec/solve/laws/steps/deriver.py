"""The deriver for laws: it takes the first method that applies to each measure."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.functions import HALF
from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.measures import ALL_MEASURES, APPROXIMATIONS, Definition
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Var,
    conjuncts,
    leaves,
)
from bayesspec.solve.chance import steps as chance
from bayesspec.solve.laws.model import LawModel
from bayesspec.solve.laws.steps import (
    chances,
    conditioning,
    cumulative,
    densities,
    finding,
    moments,
    others,
    updating,
)
from bayesspec.solve.laws.steps.base import KnownLaw, LawSteps, has_choice, is_all_chance
from bayesspec.solve.laws.steps.script import Passage, tell
from bayesspec.solve.steps.deriver import first_working
from bayesspec.solve.steps.step import Detail, Rule, Step

_BY_NAME: tuple[finding.Finder, ...] = (
    *(finding.declared, finding.counted, finding.summed, finding.share_of_total),
    *(finding.least, finding.thinned, updating.posterior, finding.normal),
)
_IN_PIECES: tuple[finding.Finder, ...] = (
    *(updating.by_ratio, updating.by_restricting),
    *(densities.by_summing_out, densities.by_each_value, cumulative.by_distribution_function),
)
# In the order in which a teacher would try them.
_METHODS: dict[str, Sequence[chances.Method]] = {
    "P": (
        *(
            chances.by_stepped_chances,
            chances.from_table,
            chances.by_meaning,
            chances.by_lack_of_memory,
        ),
        *(chances.by_distribution_function, chances.of_extreme),
        *(conditioning.by_grid, conditioning.by_bayes, conditioning.by_stepped_evidence),
        *(chances.by_its_law, chances.of_observations, chances.by_parts),
        *(conditioning.by_prediction, conditioning.by_ratio, conditioning.by_cases),
        conditioning.by_integral,
    ),
    "E": moments.MEAN,
    "Var": moments.VARIANCE,
    "Cov": [moments.covariance],
    **{kind: [method] for kind, method in others.METHODS.items()},
    **dict.fromkeys(APPROXIMATIONS, (others.approximately,)),
}
_DEEPEST = 12


class LawDeriver(LawSteps):
    def __init__(self, model: LawModel, query: Expr) -> None:
        super().__init__(model)
        self._laws: dict[object, KnownLaw | None] = {}
        self._open: list[object] = []
        self.query, self.asked_as = query, {}

    def law(self, quantity: Expr, given: Expr | None, named: bool = False) -> KnownLaw | None:
        _, (simple,), given = self.simplified(Measure("dist", (quantity,), given))
        if simple != quantity or not leaves(quantity):
            return None
        is_mixture = type(quantity) is Var and any(
            map(self.model.has_law, self.model.parents(quantity))
        )
        for finder in _BY_NAME + (_IN_PIECES if not named or (is_mixture and not given) else ()):
            if (key := (finder, quantity, given)) not in self._laws:
                # While it is being found, it is not there to be used.
                self._laws[key] = None
                self._laws[key] = self.attempt(partial(finder, self, quantity, given))
            if known := self._laws[key]:
                return known if known.named or not named else None
        return None

    def probability(self, measure: Measure) -> Step:
        return self.measure(measure)

    def measure(self, measure: Measure) -> Step:
        model, (kind, args, given) = self.model, measure
        if is_all_chance(model, measure):
            return self._by_chance(measure)
        if kind == "median":
            return self._restated(measure, Measure("quantile", (*args, Const(HALF)), given))
        if given and kind != "independent-variables" and not model.evidence(given):
            return self._impossible(measure)
        if (
            kind in ("P", "E", "Var", "density")
            and (simpler := self.simplified(measure)) != measure
        ):
            if kind == "P":
                simpler = simpler._replace(args=(chances.tidy_event(self, simpler.args[0]),))
            if any(map(leaves, simpler.args)):
                return self.restated(measure, simpler)
        if not any(map(leaves, self.simplified(measure).args)) and kind in ("P", "E", "Var"):
            return self.worked(measure, self.answer(measure), Passage())
        if measure in self._open:
            # The method that asks for it would argue in a circle.
            raise Unsolved
        if len(self._open) < _DEEPEST:
            self._open.append(measure)
            try:
                for method in _METHODS.get(kind, ()):
                    if step := self.attempt(partial(method, self, measure)):
                        return step
            finally:
                self._open.pop()
        if isinstance(ALL_MEASURES[kind].meaning, Definition):
            return self.variance(measure) if kind == "Var" else self.by_definition(measure)
        # The chance deriver would quote a law's probabilities as if they were given.
        is_worked = kind in ("E", "dist", "argmax") and self.is_direct(args[0], given)
        is_worked &= bool(given) or has_choice(*args)
        if model.is_finite(measure) and kind not in ("density", "cdf") and not is_worked:
            return self._by_chance(measure)
        if kind in ("independent", "disjoint"):
            return self._relation(measure)
        is_listed = self.attempt(partial(model.finite_values, args[0], given))
        if kind in ("E", "dist", "argmax") and is_listed:
            return self.mean(measure) if kind == "E" else self.from_distribution(measure)
        return self.computed(measure)

    def computed(self, subject: Expr, detail: Detail | None = None) -> Step:
        return Step(Rule("laws.computed"), subject, self.answer(subject), detail=detail)

    def _by_chance(self, measure: Measure) -> Step:
        working = first_working(measure, chance.derivers(self.model.written, measure))
        return working.result if working else self.computed(measure)

    def _impossible(self, measure: Measure) -> Step:
        assert measure.given
        if self.model.split(measure.given)[1]:
            return self.worked(
                measure, UNDEFINED, Passage((tell("laws.unobservable", given=measure.given),))
            )
        return self.impossible(measure)

    def _restated(self, measure: Measure, settled: Measure) -> Step:
        parts = (*measure.args, *conjuncts(measure.given))
        earlier = [
            self.step(leaf) for part in parts for leaf in leaves(part) if type(leaf) is Measure
        ]
        if measure.kind in ("dist", "argmax", "quantile", "median"):
            self.asked_as[settled] = self.asked_as.get(measure, measure)
            return self.after(earlier, replace(self.step(settled), subject=measure))
        return self.after(earlier, self.restated(measure, settled))

    def is_direct(self, quantity: Expr, given: Expr | None) -> bool:
        return len(self.model.finite_values(quantity, given) or ()) <= conditioning.MOST_CASES
