"""The classes compared in a figure: bell curves, a scatter with its regions, or each push."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.document import numerals
from bayesspec.document.nodes import Block
from bayesspec.document.numerals import size_of
from bayesspec.document.symbols import label
from bayesspec.figures import bells, pushes, scatter
from bayesspec.figures.drawing.axes import plottable
from bayesspec.figures.drawing.palette import SERIES
from bayesspec.figures.drawing.regions import DecisionRule, NormalClass
from bayesspec.handout.data.score_notation import ScoreNotation
from bayesspec.handout.narration.narrator import figure
from bayesspec.numbers.arithmetic import approximate, divide, ln, power, product, sqrt
from bayesspec.numbers.values import Label, Number, scalar
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Op, Var, assignment
from bayesspec.solve.data.estimates import Estimates
from bayesspec.solve.data.steps.factors import EvidenceFactor
from bayesspec.solve.data.steps.scoring import Scores
from bayesspec.solve.decision.losses import Losses

_MOST_PUSHES = 10
# For each class, its points.
Points = Mapping[Label, Sequence[Sequence[Any]]]


def title(factor: EvidenceFactor, notation: ScoreNotation) -> str:
    event = factor.event
    if type(event) is Op and event.op == "has":
        word = notation.state_text(scalar(evaluate(event.args[1])))
        key = ("data.word-absent", "data.word-once", "data.word-times")[min(factor.power, 2)]
        return notation.say.plain(key, word=word, n=factor.power)
    if pair := assignment(event):
        return f"{label(pair[0].name)} = {notation.state_text(pair[1])}"
    return notation.text(event)


def pushed(scores: Scores, notation: ScoreNotation) -> list[Block]:
    """The factors of the odds between the two likeliest classes. The weakest go together."""
    say = notation.say

    def push(name: str, ours: Number, theirs: Number) -> pushes.Push:
        if not ours or not theirs:
            return pushes.Push(name, math.inf if ours else -math.inf, say.plain("data.rules-out"))
        ratio = divide(ours, theirs)
        factor = numerals.rounded(ratio if ratio >= 1 else divide(1, ratio), 3)
        return pushes.Push(name, size_of(ln(ratio)), f"× {factor.text}" if ratio != 1 else "× 1")

    def raised(number: Number, times: int) -> Number:
        return power(approximate(number), times) if number and times > 1 else number

    if len(scores.classes) < 2 or not scores.scores[0]:
        return []
    pairs = [[raised(p, factor.power) for p in values[:2]] for factor, values, _ in scores.factors]
    strongest = sorted(range(len(pairs)), key=lambda n: _weakness(*pairs[n]))
    shown = sorted(strongest if len(pairs) <= _MOST_PUSHES + 1 else strongest[:_MOST_PUSHES])
    bars = [push(say.plain("data.prior-head"), *scores.priors[:2])]
    bars += [push(title(scores.factors[n].factor, notation), *pairs[n]) for n in shown]
    if others := strongest[len(shown) :]:
        rest = (product(approximate(pairs[n][side]) for n in others) for side in range(2))
        bars.append(push(say.plain("data.rest-head", n=len(others)), *rest))
    first, second = map(notation.class_text, scores.classes[:2])
    chart = pushes.Pushes(
        tuple(bars), push(say.plain("data.together"), *scores.scores[:2]), second, first
    )
    return figure(pushes.draw(chart), say.plain("data.pushes", first=first, second=second))


def _weakness(a: Any, b: Any) -> Any:
    return divide(min(a, b), max(a, b))


def decision_rule(
    columns: Sequence[str],
    estimates: Estimates,
    notation: ScoreNotation,
    losses: Losses | None = None,
) -> DecisionRule | None:
    """What the classifier chooses by these Gaussian features alone, in floats for drawing."""
    groups = [group for group in estimates.classes if estimates.priors[group]]
    if len(groups) > len(SERIES) or (losses and losses.quantity != Var(estimates.target.name)):
        return None
    classes = []
    for group in groups:
        try:
            means, variances = zip(*(estimates.normal(c, group) for c in columns), strict=True)
        except SpecError:
            return None
        centres, deviations = tuple(map(size_of, means)), tuple(size_of(sqrt(v)) for v in variances)
        prior = size_of(estimates.priors[group])
        if not plottable([*centres, *deviations]) or not all([prior, *deviations]):
            return None
        classes.append(NormalClass(prior, centres, deviations))
    table: Any = losses.table if losses else {}
    rows = tuple(tuple(size_of(row[group].value) for group in groups) for row in table.values())
    return DecisionRule(
        tuple(map(notation.state_text, table) if table else map(notation.class_text, groups)),
        tuple(classes),
        rows,
    )


def bell_curves(
    column: str,
    x: Number | None,
    estimates: Estimates,
    notation: ScoreNotation,
    rule: DecisionRule | None = None,
) -> list[Block]:
    """With a rule, each curve is scaled by its prior, so that it shows the class's score."""
    curves, say = [], notation.say
    for group in [c for c in estimates.classes if not rule or estimates.priors[c]][
        : len(SERIES) + 1
    ]:
        with suppress(SpecError):
            mean, variance = estimates.normal(column, group)
            area = estimates.priors[group] if rule else 1
            height = (
                ""
                if x is None
                else numerals.rounded(product([area, estimates.density({column: x}, group)])).text
            )
            name = notation.class_text(group)
            curves.append(
                bells.Bell(name, size_of(mean), size_of(sqrt(variance)), height, size_of(area))
            )
    value, query = ("", None) if x is None else (notation.state_text(x), size_of(x))
    axis = say.plain("data.score-axis" if rule else "data.density-axis")
    chart = bells.Bells(tuple(curves), query, value, label(column), axis, rule)
    key = "data.bells" if not rule else "data.band-actions" if rule.losses else "data.band-classes"
    return figure(bells.draw(chart), say.plain(key, column=label(column), x=value))


def point_groups(points: Points, notation: ScoreNotation) -> tuple[scatter.PointGroup, ...]:
    return tuple(
        scatter.PointGroup(notation.class_text(group), tuple(map(as_floats, own)))
        for group, own in points.items()
    )


def as_floats(point: Sequence[Any]) -> tuple[float, ...]:
    return tuple(math.nan if x is None else size_of(x) for x in point)


def scattered(
    values: dict[str, Number],
    estimates: Estimates,
    notation: ScoreNotation,
    rule: DecisionRule | None,
) -> list[Block]:
    table, say = estimates.table, notation.say
    rows = table.first_rows([estimates.target.name, *values])
    points = {
        c: [row[1:] for row in rows if row[0] == c] for c in estimates.classes[: len(SERIES) + 1]
    }
    chart = scatter.Scatter(
        tuple(map(label, values)),
        point_groups(points, notation),
        as_floats(list(values.values())),
        say.plain("data.query"),
        say.plain("data.turn"),
        rule,
    )
    caption = [
        say("data.scatter" if len(rows) == table.size else "data.scatter-first", n=len(rows))
    ]
    caption += (
        [say("data.regions-actions" if rule.losses else "data.regions-classes")] if rule else []
    )
    return figure(scatter.draw(chart), "".join(map(str, say.sentences(caption))))
