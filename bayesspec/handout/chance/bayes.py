"""A partition and its effect: as a tree, a Bayes table with its area diagram, and whole numbers."""

from fractions import Fraction

from bayesspec.document.maths import Digits, Maths, Sign, row
from bayesspec.document.nodes import Block, Paragraph, Section, Table
from bayesspec.document.numerals import Numeral, numeral, rounded, size_of, tabulated
from bayesspec.handout.narration.narrator import Narrator, cells, figure, in_cell
from bayesspec.numbers.values import Exact
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Symbol, Var, equals, negation, probability
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.details import (
    BayesTable,
    CaseTable,
    Partition,
    Paths,
    WholeNumbers,
)
from bayesspec.solve.chance.steps.exhibits import MOST_BRANCHES


def _exact(number: Const) -> Exact:
    assert isinstance(number.value, int | Fraction)
    return number.value


def _shown(number: Const | Exact, partition: Partition) -> Numeral:
    if isinstance(number, Const) and number.written:
        return numeral(_exact(number), written=number.written)
    return tabulated(_exact(number) if isinstance(number, Const) else number, partition.decimal)


def _brief(number: Const | Exact, partition: Partition) -> str:
    """A number short enough for a figure, where a long fraction has no room."""
    shown = _shown(number, partition)
    if len(shown.text) > 9:
        shown = rounded(_exact(number) if isinstance(number, Const) else number)
    return shown.text if shown.exact else f"≈ {shown.text}"


def tree(narrator: Narrator, paths: Paths) -> list[Block]:
    from bayesspec.figures.tree import Branch, Tree, draw

    partition, text = paths.partition, narrator.notation.text
    if len(partition.cases) > MOST_BRANCHES or not narrator.telling.may_draw("partition"):
        return []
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
    var, state = as_equality(partition.effect)
    declared = (
        narrator.notation.scope.find(var.name) if type(var) is Var and not var.field else None
    )
    if declared and len(declared.states) == 2 and state in declared.states:
        return equals(var, next(other for other in declared.states if other != state))
    return negation(partition.effect)


def table(narrator: Narrator, bayes: BayesTable) -> list[Block]:
    from bayesspec.figures.area import Area, AreaColumn, draw

    partition, notation, say = bayes.partition, narrator.notation, narrator.say
    # With two cases, the formula has already shown every number that the table would.
    if (len(partition.cases) == 2 and bayes.asked) or not narrator.telling.may_draw("posteriors"):
        return []
    header = cells(
        say("chance.case"),
        say("chance.prior"),
        say("chance.likelihood"),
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
        AreaColumn(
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
    area = draw(Area(columns, effect)) if narrator.telling.may_draw("partition") else None
    return [
        Table(header, rows, "lcccc", footer, bayes.asked, say("chance.bayes-table")),
        *figure(area, say.plain("chance.area", event=effect)),
    ]


def case_table(narrator: Narrator, table: CaseTable) -> list[Block]:
    say, notation = narrator.say, narrator.notation

    def worked(formula: Expr) -> Maths:
        if type(formula) is Const:
            return notation(formula)
        result = numeral(evaluate(formula), table.decimal)  # type: ignore[arg-type]
        return row(notation(formula), Sign(result.relation), result.maths)

    any_case = Symbol(narrator.telling.letters.give("case", "HKM"))
    header = cells(
        say("chance.any-case", letter=notation(any_case)),
        notation(probability(any_case, table.context)),
        notation(probability(table.effect, [any_case, *table.context])),
        say("chance.product"),
    )
    rows = tuple(cells(notation(event), *map(worked, numbers)) for event, *numbers in table.rows)
    return [Paragraph(say("chance.case-table")), Table(header, rows, "lccc")]


def whole_numbers(narrator: Narrator, numbers: WholeNumbers) -> list[Block]:
    """The wording never makes a label a noun or an adjective, as it could be either."""
    partition, say, notation = numbers.partition, narrator.say, narrator.notation
    if not narrator.telling.is_first("whole numbers"):
        return []
    # An English clause cannot be counted as a Chinese one can, so there its letter stands for it.
    name = notation.words.briefly if say.locale.letters_states else notation
    effect = name(partition.effect)
    sentences = [say("chance.imagine", n=numbers.population)]
    sentences += [
        say(
            "chance.of-them",
            case=name(case.event),
            members=members,
            effect=effect,
            hits=hits,
        )
        for case, members, hits in zip(
            partition.cases, numbers.members, numbers.affected, strict=True
        )
    ]
    asked, hits = partition.cases[numbers.asked].event, numbers.affected[numbers.asked]
    sentences.append(
        say(
            "chance.so-of",
            effect=effect,
            n=sum(numbers.affected),
            case=name(asked),
            hits=hits,
        )
    )
    return [Section("note", say("chance.whole-numbers"), (Paragraph(say.sentences(sentences)),))]
