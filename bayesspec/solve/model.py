"""What every kind of model answers. Nothing here assumes finitely many outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.values import UNDEFINED, Label, Value, scalar
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import contains, evaluate
from bayesspec.query.measures import ALL_MEASURES, Definition, Needs
from bayesspec.query.scope import Scope
from bayesspec.query.tree import Const, Expr, Measure, children, rewrite


class BrokenModel(SpecError):
    """A model in error whose names are nevertheless known, so that queries can be checked too."""

    binder: Binder


class ModelPart(Protocol):
    def measure(self, measure: Measure) -> Value: ...


class Model(ABC):
    """A subclass gives `probability`, `expectation` and `distribution`; `MEASURES` has the rest."""

    binder: Binder
    # What answers the measures that need a further section, by that section's name.
    parts: Mapping[str, ModelPart] = {}

    def add_part(self, section: str, part: ModelPart, options: Collection[Label]) -> None:
        """`options` are the classes or actions that its measures may name."""
        self.parts = {**self.parts, section: part}
        self.scope.options = {**self.scope.options, section: options}

    def arrows(self, named: Sequence[Expr]) -> Mapping[Expr, Sequence[Expr]]:
        """Each node's parents, in a graph of the whole model that has the `named` nodes."""
        raise error("unsupported", Message("graph.no-arrows"))

    def separates(self, sets: Sequence[Expr]) -> bool:
        from bayesspec.solve.graph.separation import are_separated, sides_of

        left, right, known = sides_of(sets)
        return are_separated(self.arrows([*left, *right, *known]), left, right, known)

    @property
    def scope(self) -> Scope:
        return self.binder.scope

    @abstractmethod
    def probability(self, event: Expr, given: Expr | None) -> Value: ...

    @abstractmethod
    def expectation(self, quantity: Expr, given: Expr | None) -> Value: ...

    @abstractmethod
    def distribution(self, quantity: Expr, given: Expr | None) -> Value: ...

    def rounded_distribution(self, quantity: Expr, given: Expr | None) -> Value:
        """A distribution for a table or a figure, where rounded values will do."""
        return self.answer(Measure("dist", (quantity,), given))

    def vet(self, query: Expr) -> None:  # noqa: B027 (most models have nothing to refuse)
        """Refuse what a user may not ask, although a worked solution may need it on the way."""

    def admit(self, text: str, query: Expr) -> None:
        """Take note of a query that a user asks, and of the text that it was read from."""
        self.vet(query)

    def answer(self, query: Expr) -> Value:
        return evaluate(query, self._leaf)

    def _leaf(self, measure: Expr) -> Value:
        assert type(measure) is Measure
        plain = self.with_inner_values(measure)
        if plain is None:
            return UNDEFINED
        meaning = ALL_MEASURES[plain.kind].meaning
        part = self.parts.get(meaning.section) if isinstance(meaning, Needs) else None
        return (part or self).measure(plain)

    def with_inner_values(self, measure: Measure) -> Measure | None:
        """P(x > E(x)) with the mean's value put in; None if an inner measure is undefined."""
        if not contains(children(measure), lambda node: type(node) is Measure):
            return measure
        values = []

        def value_of(node: Expr) -> Expr | None:
            if node is measure or type(node) is not Measure:
                return None
            values.append(value := self._leaf(node))
            return Const(scalar(value))

        result = rewrite(measure, value_of)
        assert type(result) is Measure
        return None if UNDEFINED in values else result

    def measure(self, measure: Measure) -> Value:
        """A subclass overrides this for the measures that are its own."""
        meaning = ALL_MEASURES[measure.kind].meaning
        if isinstance(meaning, Needs):
            message = Message("spec.needs-section", kind=measure.kind, section=meaning.section)
            raise error("bad-query", message)
        if isinstance(meaning, Definition):
            return evaluate(meaning.formula(measure), self._leaf)
        return meaning(self, measure)
