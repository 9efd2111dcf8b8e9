"""What naive Bayes learns from the counts. Nothing here depends on a query."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from bayesspec.core import limits
from bayesspec.core.errors import error
from bayesspec.datasets.counting import WordCounts
from bayesspec.datasets.roles import COUNTED_TEXT
from bayesspec.datasets.source import Moments
from bayesspec.language import Message
from bayesspec.numbers import arithmetic
from bayesspec.numbers.arithmetic import add, divide, multiply, power, product, subtract, total
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import UNDEFINED, Exact, Label, Number
from bayesspec.query.tree import Measure, Var, equals
from bayesspec.solve.data.frequencies import Frequencies
from bayesspec.solve.data.settings import Smoothing, target_of

# A class; or None, for all the rows together.
Group = Label | None
# The roles of the columns whose value in a query is a number put into a formula, and no event.
MEASURED = ("gaussian", "word_counts")
# The rest of the limit is room for priors and other features.
_MOST_DIGITS = 0.9 * limits.DIGITS


class Share(NamedTuple):
    """A `part` of a `whole`, as one of so many `values`, before `smoothing`."""

    part: Number
    whole: Number
    values: int
    smoothing: Smoothing

    @property
    def smoothed(self) -> tuple[Number, Number]:
        to_part, to_whole = self.smoothing.added(self.values)
        return add(self.part, to_part), add(self.whole, to_whole)

    @property
    def estimate(self) -> Number:
        """Raises ZeroDivisionError where there is nothing to go by."""
        return divide(*self.smoothed)


class Estimates:
    def __init__(self, rows: Frequencies) -> None:
        self.rows, self.table, self.settings = rows, rows.table, rows.settings
        self.target = target_of(self.table)
        self.classes = list(self.target.states)
        self._counts: dict[str, dict[Group, dict[Any, Number]]] = {}
        self._wholes: dict[tuple[str, Group], Number] = {}
        self._vocabularies: dict[str, dict[str, None]] = {}

    def counts(self, column: str, group: Group) -> dict[Any, Number]:
        """How many rows of a class have each value of a column."""
        if column not in self._counts:
            counts = self._counts[column] = {}
            for values, n in self.table.tally(list(dict.fromkeys([column, self.target.name]))):
                for within in {values[-1], None} if values[0] is not None else ():
                    row = counts.setdefault(within, {})
                    row[values[0]] = add(row.get(values[0], 0), n)
        return self._counts[column].get(group, {})

    def share(self, column: str, value: Any, group: Group) -> Share:
        counts, states = self.counts(column, group), self.table.columns[column].states
        if (column, group) not in self._wholes:
            self._wholes[column, group] = total(counts.values())
        whole = self._wholes[column, group]
        return Share(counts.get(value, 0), whole, len(states), self.settings.smoothing)

    def prior_share(self, group: Label) -> Share:
        share = self.share(self.target.name, group, None)
        is_smoothed = self.settings.prior == "smoothed"
        # An m-estimate's own p is a feature's, and the priors must sum to 1.
        smoothing = share.smoothing._replace(p=None) if is_smoothed else Smoothing()
        return share._replace(smoothing=smoothing)

    @cached_property
    def priors(self) -> dict[Label, Number]:
        prior = self.settings.prior
        if not isinstance(prior, str):
            return {group: prior[group].number for group in self.classes}
        if prior == "uniform":
            return {group: divide(1, len(self.classes)) for group in self.classes}
        return {group: self.prior_share(group).estimate for group in self.classes}

    def vocabulary(self, column: str) -> dict[str, None]:
        if column not in self._vocabularies:
            texts = self.table.words[column].values()
            self._vocabularies[column] = {word: None for words in texts for word in words.counts}
        return self._vocabularies[column]

    def words(self, column: str, group: Group) -> WordCounts:
        return self.table.words[column].get(group) or WordCounts()

    def word_share(self, column: str, word: str, group: Group) -> Share:
        words, smoothing = self.words(column, group), self.settings.smoothing
        if self.table.columns[column].role == "bernoulli":
            return Share(words.counts[word], words.texts, 2, smoothing)
        if (column, group) not in self._wholes:
            self._wholes[column, group] = add(words.counts.total(), 0)
        whole = self._wholes[column, group]
        return Share(words.counts[word], whole, len(self.vocabulary(column)), smoothing)

    def text_factors(self, column: str, text: str) -> dict[str, int]:
        """The words that count, with how often. For Bernoulli, 1 if present and 0 if absent."""
        vocabulary = self.vocabulary(column)
        known = Counter(word for word in text.split() if word in vocabulary)
        if self.table.columns[column].role == "bernoulli":
            return {**dict.fromkeys(known, 1), **{w: 0 for w in vocabulary if w not in known}}
        return known

    def text_probability(self, column: str, text: str, group: Group) -> Number:
        """Words with equal counts share a factor."""
        powers = Counter[tuple[Share, bool]]()
        for word, times in self.text_factors(column, text).items():
            powers[self.word_share(column, word, group), times > 0] += times or 1
        factors = [
            (share.estimate if is_present else subtract(1, share.estimate), times)
            for (share, is_present), times in powers.items()
        ]
        return self.long_product(factors)

    def long_product(self, powers: Sequence[tuple[Number, int]]) -> Number:
        """A product of powers, exact unless a posterior made of such would have too many digits."""
        exact = [(p, times) for p, times in powers if isinstance(p, Exact)]
        digits = sum(times * math.log10(p.denominator) for p, times in exact)
        if digits * len(self.classes) > _MOST_DIGITS:
            powers = [(arithmetic.approximate(p), times) for p, times in powers]
        return product(power(p, times) for p, times in powers)

    def statistic(self, kind: str, column: str, group: Label) -> Measure:
        return Measure(kind, (Var(column),), equals(Var(self.target.name), group))

    def moments(self, column: str, group: Label) -> Moments:
        return self.table.moments(column, [self.target.name]).get((group,), Moments())

    def mean_and_variance(self, column: str, group: Label) -> tuple[Any, Any]:
        """Either is undefined if the class has too few values of the feature."""
        size, whole, squares = self.moments(column, group)
        if (divisor := self.rows.divisor(size)) <= 0 or not size:
            return divide(whole, size) if size else UNDEFINED, UNDEFINED
        return divide(whole, size), divide(squares - divide(whole**2, size), divisor)

    def normal(self, column: str, group: Label) -> tuple[Any, Any]:
        """A feature's mean and variance in a class, where they give it a density."""
        mean, variance = self.mean_and_variance(column, group)
        if variance is not UNDEFINED and variance:
            return mean, variance
        size = self.moments(column, group).size
        why = Message(
            "data.constant" if size > 1 else "data.one-value" if size else "data.no-value"
        )
        message = Message("data.zero-variance", column=column, why=why, group=label_text(group))
        raise error("zero-variance", message, feature=column, group=group)

    def density(self, measured: Mapping[str, Number], group: Label) -> Number:
        """The factor of counted words, times the Gaussian features' joint normal density."""
        exponents, scales, powers = [], [], []
        for column, x in measured.items():
            if self.table.columns[column].role == "word_counts":
                powers += [(self.word_share(COUNTED_TEXT, column, group).estimate, x)] if x else []
                continue
            mean, variance = self.normal(column, group)
            twice = multiply(2, variance)
            exponents.append(arithmetic.approximate(divide(power(subtract(x, mean), 2), twice)))
            scales.append(multiply(arithmetic.pi(), twice))
        words = self.long_product(powers)  # type: ignore[arg-type]
        if not scales:
            return words
        height = arithmetic.exp(arithmetic.negate(total(exponents)))
        return multiply(words, divide(height, arithmetic.sqrt(product(scales))))

    def score(self, features: Mapping[str, Any], group: Label) -> Number:
        """Prior times likelihood, for a value of each of some columns."""
        if not (prior := self.priors[group]):
            return 0
        factors, measured = [prior], {}
        for name, value in features.items():
            if (column := self.table.columns[name]).role in MEASURED:
                measured[name] = value
            elif column.sort == "text":
                factors.append(self.text_probability(name, value, group))
            else:
                factors.append(self.share(name, value, group).estimate)
        return product([*factors, self.density(measured, group)])
