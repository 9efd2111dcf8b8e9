"""A partition and its effect: as a tree, a Bayes table with its area diagram, and whole numbers."""

from fractions import Fraction

from bayesspec.query.tree import Const, Expr, Symbol, Var, equals, negation, probability
from bayesspec.report.document import Block, Paragraph, Section, Table, Text
from bayesspec.report.maths import Digits, Sign
from bayesspec.report.narration.narrator import Narrator, cells, figure, in_cell
from bayesspec.report.numerals import Numeral, numeral, rounded, size_of
from bayesspec.solve.chance.working.dependence import reading
from bayesspec.solve.chance.working.details import BayesTable, Partition, Paths, WholeNumbers
from bayesspec.values import Exact


def _exact(number: Const) -> Exact:
    assert isinstance(number.value, int | Fraction)
    return number.value


def _shown(number: Const | Exact, partition: Partition) -> Numeral:
    if isinstance(number, Const):
        return numeral(_exact(number), partition.decimal, number.written)
    return numeral(number, partition.decimal)


def _brief(number: Const | Exact, partition: Partition) -> str:
    """For a figure, where a long fraction has no room."""
    shown = _shown(number, partition)
    if len(shown.text) > 9:
        shown = rounded(_exact(number) if isinstance(number, Const) else number)
    return shown.text if shown.exact else f"≈ {shown.text}"


def tree(narrator: Narrator, paths: Paths) -> list[Block]:
    from bayesspec.report.figures.tree import Branch, Tree, draw

    partition, text = paths.partition, narrator.notation.text
    effect, otherwise = text(partition.effect), text(_opposite(narrator, partition))
    branches = []
    for n, case in enumerate(partition.cases):
        marked = paths.only in (None, n)
        product = _brief(case.joint, partition) if marked else ""
        miss = _brief(case.miss, partition)
        if case.likelihood.written.endswith("%"):
            miss = numeral(case.miss * 100, decimal=True).text + "%"
        leaves = (
            Branch(effect, _brief(case.likelihood, partition), result=product, marked=marked),
            Branch(otherwise, miss),
        )
        branches.append(Branch(text(case.event), _brief(case.prior, partition), leaves))
    key = "chance.tree" if paths.only is None else "chance.tree-of-one"
    return figure(draw(Tree(tuple(branches))), narrator.say.plain(key, event=effect))


def _opposite(narrator: Narrator, partition: Partition) -> Expr:
    """`negative`, rather than `not positive`, where there is just one other state."""
    var, state = reading(partition.effect)
    declared = (
        narrator.notation.scope.find(var.name) if type(var) is Var and not var.field else None
    )
    if declared and len(declared.states) == 2 and state in declared.states:
        return equals(var, next(other for other in declared.states if other != state))
    return negation(partition.effect)


def table(narrator: Narrator, bayes: BayesTable) -> list[Block]:
    from bayesspec.report.figures.area import Area, Column, draw

    partition, notation, say = bayes.partition, narrator.notation, narrator.say
    cause = reading(partition.cases[0].event)[0]
    likelihood = notation(probability(partition.effect, [*partition.context, cause]))
    if type(cause) is Var and type(reading(partition.cases[0].event)[1]) is bool:
        likelihood = notation(probability(partition.effect, [Symbol("·")]))
    header = cells(
        say("chance.case"),
        say("chance.prior"),
        likelihood,
        say("chance.product"),
        say("chance.posterior"),
    )
    rows = tuple(
        cells(
            notation(case.event),
            *(in_cell(_shown(x, partition)) for x in (case.prior, case.likelihood, case.joint)),
            in_cell(rounded(posterior) if partition.decimal else numeral(posterior)),
        )
        for case, posterior in zip(partition.cases, bayes.posteriors, strict=True)
    )
    total = in_cell(_shown(partition.total, partition))
    footer = cells(say("chance.total"), Digits("1"), "", total, Digits("1"))
    columns = tuple(
        Column(
            notation.text(case.event),
            size_of(_exact(case.prior)),
            size_of(_exact(case.likelihood)),
            _brief(case.prior, partition),
            _brief(case.likelihood, partition),
            n in bayes.asked,
        )
        for n, case in enumerate(partition.cases)
    )
    effect = notation.text(partition.effect)
    return [
        Table(header, rows, "lcccc", footer, bayes.asked, say("chance.bayes-table")),
        *figure(draw(Area(columns, effect)), say.plain("chance.area", event=effect)),
    ]


def whole_numbers(narrator: Narrator, numbers: WholeNumbers) -> list[Block]:
    partition, say = numbers.partition, narrator.say

    def being(event: Expr, count: int) -> Text:
        """“300 are carrier”, but “85 have cab = green”."""
        maths = narrator.notation(event)
        is_word = not any(type(part) is Sign for part in getattr(maths, "parts", ()))
        return say("chance.are" if is_word else "chance.have", n=count, event=maths)

    sentences = [say("chance.imagine", n=numbers.population)]
    for case, members, affected in zip(
        partition.cases, numbers.members, numbers.affected, strict=True
    ):
        sentences.append(
            say(
                "chance.of-them",
                case=being(case.event, members),
                effect=being(partition.effect, affected),
            )
        )
    asked = being(partition.cases[numbers.asked].event, numbers.affected[numbers.asked])
    sentences.append(
        say("chance.so-of", effect=being(partition.effect, sum(numbers.affected)), case=asked)
    )
    return [Section("note", say("chance.whole-numbers"), (Paragraph(say.sentences(sentences)),))]
