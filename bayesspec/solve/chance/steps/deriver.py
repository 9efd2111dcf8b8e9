"""The table of methods for a probability, and what a method may ask of the deriver."""

from collections.abc import Callable, Sequence

from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.tree import Expr, Measure, Var, all_of, conjuncts, equals, probability
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps.dependence import Dependence, as_equality
from bayesspec.solve.chance.steps.givens import stated
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Step

# A sum whose terms are all given needs no working, so its middle can be left out.
_MOST_GIVEN_CASES = 1000
Conditions = Sequence[Expr]


class ChanceDeriver(Deriver):
    model: ChanceModel

    def __init__(self, model: ChanceModel, query: Expr) -> None:
        super().__init__(model)
        self.query, self.graph = query, Dependence(model, query)

    def has_found(self, measure: Measure) -> bool:
        return measure in self._steps

    def keep(self, step: Step) -> None:
        """Use this step for its subject, rather than the first rule that applies."""
        self._steps[step.subject] = step

    def aside(self, measure: Measure) -> Step:
        """A probability for a table or a figure: it is looked up or computed, but not derived."""
        return self._steps.get(measure) or self.given(measure, False) or self.computed(measure)

    def row(self, var: Var, conditions: Conditions) -> ProbabilityRow | None:
        """The variable's row, if the conditions fix all its parents."""
        known = dict(map(as_equality, conditions))
        parents = self.graph.table_parents(var)
        if not all(parent in known for parent in parents):
            return None
        return self.model.variables[var.name].rows.get(tuple(known[p] for p in parents))

    def given(self, measure: Measure, is_asked: bool) -> Step | None:
        var, state = as_equality(measure.args[0])
        conditions = conjuncts(measure.given)
        if type(var) is not Var or var.field or not (row := self.row(var, conditions)):
            return None
        variable = self.model.variables[var.name]
        if len(conditions) != len(variable.parents) or (var.copy > 1 and not variable.replace):
            return None
        if is_asked and conditions and self.answer(measure) is UNDEFINED:
            return None
        return stated(measure, variable, row, state, spelled_out=is_asked)

    def reduced(self, event: Expr, conditions: Conditions) -> Measure:
        return probability(event, self.graph.relevant(event, conditions))

    def cases_of(self, quantities: Sequence[Expr], context: Conditions) -> list[list[Expr]]:
        """The combinations of values that are possible, as events."""
        joint = self.model.joint(quantities, all_of(context) if context else None)
        supports = [self.model.support(quantity) for quantity in quantities]
        if len(joint) > _MOST_GIVEN_CASES:
            return []
        order = sorted(joint, key=lambda values: list(map(list.index, supports, values)))
        return [list(map(equals, quantities, values)) for values in order]


# It takes a probability with its event and conditions, and gives None if it does not apply.
Method = Callable[[ChanceDeriver, Measure, Expr, Conditions], Step | None]
METHODS: dict[int, Method] = {}


def method(rank: int) -> Callable[[Method], Method]:
    """Enter a method in the table. A teacher tries those of lower rank first."""

    def enter(function: Method) -> Method:
        assert METHODS.setdefault(rank, function) is function, f"two methods have rank {rank}"
        return function

    return enter
