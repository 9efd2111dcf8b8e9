"""Draws: their outcomes listed or on a grid, and what a counting formula's numbers stand for."""

from collections import Counter

from bayesspec.document.maths import Digits, Letter, Sign, row
from bayesspec.document.nodes import Block, Equation, Paragraph, Table, Text
from bayesspec.document.symbols import abridged, separated
from bayesspec.handout.narration.narrator import Narrator, cells, figure, share
from bayesspec.query.tree import Aggregate, Const, Symbol, conjuncts, op, probability
from bayesspec.solve.chance.steps.details import (
    Combinations,
    DrawnPattern,
    JointTable,
    Outcome,
    Outcomes,
    SummedTerms,
    Tallies,
    Thing,
    Trials,
)

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _thing(narrator: Narrator, thing: Thing) -> str:
    number = str(thing.number).translate(_SUBSCRIPTS) if thing.number else ""
    return narrator.notation.state_text(thing.state) + number


def _outcome(narrator: Narrator, outcome: Outcome, ordered: bool) -> str:
    """AB for single letters, as books write it; otherwise (boy, girl)."""
    names = [_thing(narrator, thing) for thing in outcome.things]
    if len(names) == 1 or all(len(name) == 1 and name.isalpha() for name in names):
        return "".join(names)
    return ("({})" if ordered else "{{{}}}").format(",\N{NO-BREAK SPACE}".join(names))


def outcomes(narrator: Narrator, listed: Outcomes) -> list[Block]:
    say, notation = narrator.say, narrator.notation

    def listing(chosen: list[Outcome]) -> Text:
        return say.series((_outcome(narrator, o, listed.ordered) for o in chosen), "comma")

    possible = [outcome for outcome in listed.outcomes if outcome.in_condition]
    favourable = [outcome for outcome in possible if outcome.in_event]
    grid = _grid(narrator, listed)
    places = say.series(map(notation, listed.places))
    key = "outcomes-drawn" if grid else "outcomes" if listed.ordered else "outcomes-unordered"
    if not grid and not narrator.is_new([outcome.things for outcome in listed.outcomes]):
        key = "outcomes-again"
    everything = () if grid else listing(list(listed.outcomes))
    text = say(f"chance.{key}", n=len(listed.outcomes), places=places, outcomes=everything)
    if listed.given:
        kept = "chance.kept-drawn" if grid and len(possible) > 12 else "chance.kept"
        text += say(kept, n=len(possible), given=notation(listed.given), outcomes=listing(possible))
    key = (
        "favourable-none"
        if not favourable
        else "favourable"
        if len(favourable) <= 12
        else "favourable-many"
    )
    text += say(
        f"chance.{key}",
        n=len(favourable),
        event=notation(listed.event),
        outcomes=listing(favourable),
    )
    return [Paragraph(text), *grid]


def _grid(narrator: Narrator, listed: Outcomes) -> list[Block]:
    from bayesspec.figures.grid import CellGrid, GridCell, draw

    if narrator.brief:
        return []
    if len(listed.places) != 2 or not listed.ordered or len(listed.outcomes) < 6:
        return []
    text = narrator.notation.text
    firsts, seconds = (list(dict.fromkeys(o.things[n] for o in listed.outcomes)) for n in (0, 1))
    seconds = firsts if set(firsts) == set(seconds) else seconds
    found = {
        outcome.things: GridCell(
            shaded=outcome.in_event and outcome.in_condition,
            outlined=bool(listed.given) and outcome.in_condition,
        )
        for outcome in listed.outcomes
    }
    grid = CellGrid(
        tuple(_thing(narrator, thing) for thing in firsts),
        tuple(_thing(narrator, thing) for thing in seconds),
        tuple(tuple(found.get((a, b), GridCell(impossible=True)) for b in seconds) for a in firsts),
        text(listed.places[0]),
        text(listed.places[1]),
        text(listed.event),
        text(listed.given) if listed.given else "",
    )
    return figure(draw(grid), narrator.say.plain("chance.grid"))


def trials(narrator: Narrator, drawn: Trials) -> list[Block]:
    say, notation = narrator.say, narrator.notation
    success, others = notation.words.outcome(drawn.success), drawn.stock - drawn.hits
    if drawn.chance:
        text = say("chance.trials", n=drawn.taken, success=success, p=notation(drawn.chance))
    else:
        text = say(
            "chance.sample",
            taken=drawn.taken,
            stock=drawn.stock,
            n=drawn.hits,
            others=others,
            success=success,
        )
    if drawn.given:
        return [Paragraph(say("chance.there", given=notation(drawn.given), text=text))]
    return [Paragraph(say("chance.here", text=text))]


def tallies(narrator: Narrator, cases: Tallies) -> list[Block]:
    header = cells(*map(narrator.notation, cases.kinds))
    rows = tuple(cells(*counts) for counts in cases.rows)
    return [Table(header, rows, "c" * len(header), caption=narrator.say("chance.tallies"))]


def combinations(narrator: Narrator, found: Combinations) -> list[Block]:
    say = narrator.say
    header = cells(say("chance.values"), say("chance.orders" if found.ordered else "chance.ways"))
    rows = tuple(
        cells(separated(map(narrator.notation.state, values)), ways) for values, ways in found.rows
    )
    return [Table(header, rows, "cc")]


def terms(narrator: Narrator, summed: SummedTerms) -> list[Block]:
    """The general term, and which values of k it is added over."""
    drawn, notation, k = summed.trials, narrator.notation, Symbol("k")
    taken = Const(drawn.taken)
    if drawn.chance:
        hit, miss = drawn.chance, op("-", Const(1), drawn.chance)
        term = op("*", op("C", taken, k), op("^", hit, k), op("^", miss, op("-", taken, k)))
    else:
        hits = op("C", Const(drawn.hits), k)
        others = op("C", Const(drawn.stock - drawn.hits), op("-", taken, k))
        term = op("/", op("*", hits, others), op("C", Const(drawn.stock), taken))
    exactly = probability(
        op("=", Aggregate("count", drawn.success, drawn.taken), k), conjuncts(drawn.given)
    )
    counts = abridged([Digits(str(count)) for count in summed.counts], summed.counts)
    return [
        *trials(narrator, drawn),
        Equation(notation(exactly), (("=", notation(term)),)),
        Paragraph(narrator.say("chance.add-terms", counts=row(Letter("k"), Sign("="), counts))),
        *(narrator.detail(summed.table) if summed.table else []),
    ]


def sets(narrator: Narrator, drawn: DrawnPattern) -> list[Block]:
    say = narrator.say
    if drawn.replace:
        key = "chance.different" if max(drawn.pattern) == 1 else "chance.sets-replaced"
        return [Paragraph(say(key, n=drawn.taken, kinds=drawn.kinds, fewer=drawn.kinds - 1))]
    choices, left = [], drawn.kinds
    for size, count in Counter(drawn.pattern).items():
        choices.append(say("chance.choose-kinds", n=count, left=left, size=size, each=drawn.each))
        left -= count
    whole = drawn.kinds * drawn.each
    text = say("chance.hands", n=drawn.taken, stock=whole, kinds=drawn.kinds, each=drawn.each)
    for n, choice in enumerate(choices):
        text += say("chance.then" if n else "chance.first", choice=choice)
    return [Paragraph(text)]


def joint(narrator: Narrator, spread: JointTable) -> list[Block]:
    notation, say = narrator.notation, narrator.say
    header = cells(*map(notation, spread.quantities), say("general.probability"))
    rows = tuple(
        cells(*map(notation.state, values), share(p, spread.decimal))
        for values, p, _ in spread.rows
    )
    marked = frozenset(n for n, (_, _, holds) in enumerate(spread.rows) if holds)
    # A table that has been shown need not be shown again for another of its rows.
    if not narrator.is_new((header, rows, spread.given)) and len(marked) == 1:
        return []
    caption = say("general.under", given=notation(spread.given)) if spread.given else ()
    table = Table(header, rows, "c" * len(header), marked=marked, caption=caption)
    more = [Paragraph(say("chance.more-rows", n=spread.left_out))] if spread.left_out else []
    return [table, *more]
