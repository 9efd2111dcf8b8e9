"""A count of successes: the binomial and hypergeometric laws, and waiting for a success."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    all_of,
    conjuncts,
    equals,
    leaves,
    op,
    probability,
    sum_of,
    walk,
)
from bayesspec.solve.chance.repeats.plan import paired
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.counting.pool import pool_of, values_by_state
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.formulas import (
    ONE,
    K,
    choose,
    less,
    over,
    power,
    powers,
    rest_of,
    times,
)
from bayesspec.solve.chance.steps.meaning import each_copy
from bayesspec.solve.steps.notes import Follows, Note, Several, ValueList, note
from bayesspec.solve.steps.step import Rule

_FEWEST_SUMMED, _MOST_SUMMED = 5, 200


class Trials(NamedTuple):
    """A count of `n` trials, each a success with the same `chance`, on top of `known` successes.

    Without a `chance`, they are draws without replacement from a `stock` with so many `hits`.
    """

    count: Expr  # type: ignore[assignment]
    n: int
    chance: Const | None = None
    stock: int = 0
    hits: int = 0
    known: int = 0
    needs: tuple[Measure, ...] = ()
    # Whether the conditions fix some of the copies, so that these are the rest.
    is_rest: bool = False

    @property
    def rule(self) -> Rule:
        return rules.BINOMIAL if self.chance else rules.HYPERGEOMETRIC

    @property
    def share(self) -> Expr:
        return self.chance or over(Const(self.hits), Const(self.stock))

    @property
    def possible(self) -> range:
        if self.chance:
            return range(self.n + 1)
        return range(max(0, self.n - self.stock + self.hits), min(self.n, self.hits) + 1)

    def exactly(self, k: int) -> Expr:
        n, p = self.n, self.chance
        if not p:
            parts = ((self.hits, k), (self.stock - self.hits, n - k))
            return over(times(*(choose(*part) for part in parts if part[1])), choose(self.stock, n))
        ways = choose(n, k) if 0 < k < n else ONE
        if p.value == Fraction(1, 2):
            return times(ways, power(p, n))
        return times(ways, power(p, k), power(rest_of(p), n - k))

    def term(self, k: Expr) -> Expr:
        """The formula with all its factors, as in a long sum or for any k."""
        n, p = Const(self.n), self.chance
        others = Const(self.n - k.value) if type(k) is Const else less(n, k)  # type: ignore[operator]
        if not p:
            misses = op("C", Const(self.stock - self.hits), others)
            return over(times(op("C", Const(self.hits), k), misses), choose(self.stock, self.n))
        if p.value == Fraction(1, 2):
            return times(op("C", n, k), op("^", p, n))
        return times(op("C", n, k), op("^", p, k), op("^", rest_of(p), others))

    def in_plain_words(self, success: Expr) -> tuple[Note, ...]:
        """For a count that would need a letter only to have its law named."""
        n, stock = self.n, self.stock
        if self.chance:
            return (note("methods.trials", n=n, outcome=success, p=self.chance),)
        key = "methods.sample-of-kind" if meaning.is_op(success, "=") else "methods.sample"
        return (
            note("methods.choices", n=n, stock=stock, outcomes=choose(stock, n)),
            note(key, n=self.hits, stock=stock, outcome=success, are=success),
        )

    def law(self, known: Conditions) -> Note:
        if self.is_rest and not self.chance:
            sizes = {"n": self.n, "stock": self.stock, "hits": self.hits}
            return note("methods.rest-of-urn", given=all_of(known), **sizes)
        if self.is_rest:
            return note("methods.rest", given=all_of(known), n=self.n)
        if self.chance:
            law = Follows(self.count, "binomial", (Const(self.n), self.chance))
            said = note("methods.is-binomial", n=self.n, law=law)
        else:
            sizes = {"n": self.n, "stock": self.stock, "hits": self.hits}
            letters = zip("NMn", (self.stock, self.hits, self.n), strict=True)
            named = tuple(op("=", Symbol(letter), Const(size)) for letter, size in letters)
            said = note(
                "methods.is-hypergeometric",
                count=self.count,
                sizes=Several(named, between="common.clause"),
                **sizes,
            )
        if not known:
            return said
        if self.chance:
            return note("methods.law-given", given=all_of(known), law=law)
        return note("methods.given", given=all_of(known), then=said)


def trials_of(deriver: ChanceDeriver, count: Expr, known: Conditions) -> Trials | None:
    if not meaning.is_op(count, "count"):
        return None
    if type(count) is Aggregate:
        seen = {c: drawn for c in known if (drawn := already_drawn(deriver, count.arg, c))}
        trials = _of_copies(deriver, count, [c for c in known if c not in seen])
        if not trials or not seen:
            return trials
        own, copies = _copies_of(count), [n for drawn in seen.values() for n in drawn.copies]
        inside = [drawn for drawn in seen.values() if set(drawn.copies) <= set(own)]
        fixed = sum(len(drawn.copies) for drawn in inside)
        if len(set(copies)) < len(copies) or fixed < len(set(copies) & set(own)):
            return None
        return trials._replace(
            n=trials.n - fixed,
            stock=trials.stock - len(copies),
            hits=trials.hits - sum(drawn.hits for drawn in seen.values()),
            known=sum(drawn.hits for drawn in inside),
            is_rest=True,
        )
    assert type(count) is Op
    events, n = count.args, len(count.args)
    are_independent = len(deriver.graph.independent_parts(events, known)) == n > 1
    if are_independent and len({deriver.answer(probability(e, known)) for e in events}) == 1:
        chance, measure = deriver.chance_as_number(events[0], known)
        return Trials(count, n, chance, needs=(measure,))
    places = {meaning.place_of(event) for event in events}
    if len(places) == n > 1 and None not in places and len(set(map(each_copy, events))) == 1:
        return _of_an_urn(deriver, count, each_copy(events[0]), known)
    return None


def _of_copies(deriver: ChanceDeriver, count: Aggregate, known: Conditions) -> Trials | None:
    model, graph = deriver.model, deriver.graph
    if not all(map(model.is_each_copy, leaves(count.arg))) or count.copies < 2:
        return None
    generic = each_copy(count.arg)
    first, second = (model.at_copy(count.arg, copy) for copy in (1, 2))
    own = paired(model, generic)
    named = {n.name for n in graph.ancestors(generic) if type(n) is Var and n.copy}
    are_alike = own.isdisjoint([*named, *graph.variables(known)])
    if are_alike and len(graph.independent_parts([first, second], known)) == 2:
        chance, measure = deriver.chance_as_number(first, known)
        return Trials(count, count.copies, chance, needs=(measure,))
    return _of_an_urn(deriver, count, count.arg, known)


def _of_an_urn(
    deriver: ChanceDeriver, count: Expr, success: Expr, known: Conditions
) -> Trials | None:
    pool = pool_of(deriver, count, known)
    if not pool or pool.replace:
        return None
    return Trials(count, pool.taken, None, pool.stock, pool.sizes_by(success)[True])


class SeenCopies(NamedTuple):
    copies: Sequence[int]
    hits: int


def _copies_of(count: Aggregate) -> Sequence[int]:
    stretches = (var.stretch for var in leaves(count.arg) if type(var) is Var and var.stretch)
    return next(stretches, range(1, count.copies + 1))


def already_drawn(deriver: ChanceDeriver, success: Expr, event: Expr) -> SeenCopies | None:
    """Which copies an event is about and how many of them succeed, if that is all that it says."""
    total, hits = as_equality(event)
    about, copies = event, meaning.place_of(event)
    if type(total) is Aggregate and total.op == "count" and type(hits) is int:
        about, seen = total.arg, SeenCopies(_copies_of(total), hits)
    elif type(copies) is Var and copies.copy:
        seen = SeenCopies([copies.copy], 1)
    else:
        return None
    places = {meaning.place_of(each_copy(expr)) for expr in (about, success)}
    if len(places) > 1 or type(place := places.pop()) is not Var or not _is_of_one(success, about):
        return None
    ours, theirs = (
        values_by_state(e, deriver.model.variables[place.name]) for e in (about, success)
    )
    agreements = {ours[state] == theirs[state] for state in ours}
    if len(agreements) > 1:
        return None
    return seen if agreements.pop() else seen._replace(hits=len(seen.copies) - seen.hits)


def _is_of_one(*exprs: Expr) -> bool:
    return all(type(meaning.place_of(expr)) is Var for expr in exprs)


def _is_hit(deriver: ChanceDeriver, count: Aggregate, event: Expr) -> bool | None:
    """True if the event is that one of the count's copies succeeds, and False if that it fails."""
    seen = already_drawn(deriver, count.arg, event)
    is_own = seen and len(seen.copies) == 1 and seen.copies[0] in _copies_of(count)
    return bool(seen.hits) if seen and is_own else None


@method("P", 4)
def by_law(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    inner = meaning.deciders(deriver.model, event)[-1:]
    if not inner or not (trials := trials_of(deriver, inner[0], known)):
        return
    counts = [k + trials.known for k in trials.possible]
    inside = [k - trials.known for k in meaning.values_where(event, trials.count, counts)]
    count, notes = trials.count, [trials.law(known)]
    has_letter = deriver.is_named(count) or (trials.chance and count in walk(deriver.query))
    if type(count) is Aggregate and not trials.is_rest and not has_letter:
        *notes, last = trials.in_plain_words(count.arg)
        notes.append(note("methods.given", given=all_of(known), then=last) if known else last)
    plan = StepPlan(trials.rule, None, tuple(notes), needs=trials.needs, lettered=False)
    if len(inside) == 1 and event == equals(trials.count, inside[0] + trials.known):
        yield plan._replace(formula=trials.exactly(inside[0]), effort=-1)
    elif len(inside) >= _FEWEST_SUMMED and not trials.is_rest:
        formula = _summed(trials, inside) if len(inside) <= _MOST_SUMMED else None
        key = "methods.add-terms" if formula else "methods.add-formula"
        listed = ValueList(tuple(map(Const, inside)), of=K)
        said = note(key, term=general_term(trials, known), values=listed)
        yield plan._replace(formula=formula, notes=(*plan.notes, said), effort=4 if formula else 40)


def general_term(trials: Trials, known: Conditions) -> Expr:
    return op("=", probability(op("=", trials.count, K), known), trials.term(K))


def _summed(trials: Trials, counts: Sequence[int]) -> Expr:
    if trials.chance and trials.chance.value == Fraction(1, 2):
        ways = sum_of(choose(trials.n, k) for k in counts)
        return times(ways, power(trials.chance, trials.n))
    return sum_of(trials.term(Const(k)) for k in counts)


@method("P", 4)
def by_waiting(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Some independent trials are fixed, and the others must make up a count."""
    parts = conjuncts(meaning.as_counts(event))
    totals = [leaf for leaf in leaves(all_of(parts)) if type(leaf) is Aggregate]
    if len(totals) != 1 or totals[0].op != "count":
        return
    count = totals[0]
    fixed = {part: _is_hit(deriver, count, part) for part in parts if leaves(part) != [count]}
    if not fixed or None in fixed.values() or len(fixed) == len(parts):
        return
    trials = trials_of(deriver, count, [*known, *fixed])
    if not trials or not trials.chance or any(part in known for part in fixed):
        return
    rest = all_of(part for part in parts if part not in fixed)
    counts = meaning.values_where(rest, count, (k + trials.known for k in trials.possible))
    inside, p = [count - trials.known for count in counts], trials.chance
    outside = [k for k in trials.possible if k not in inside]
    if not inside or not outside or inside[-1] - inside[0] >= len(inside):
        return
    k, others = inside[0], sum_of(map(trials.exactly, inside))
    if len(outside) < len(inside):
        others = less(ONE, sum_of(map(trials.exactly, outside)))
    own = [p if hit else rest_of(p) for hit in fixed.values()]
    key = "methods.others" if k else "methods.others-fail"
    if len(inside) > 1:
        key = "methods.others-between" if k else "methods.others-at-most"
        key = "methods.others-at-least" if inside[-1] == trials.n else key
    said = note(key, n=trials.n, k=k, most=inside[-1], fixed=all_of(fixed))
    if (
        len(inside) == 1
        and list(fixed) == [deriver.model.at_copy(count.arg, count.copies)]
        and not known
    ):
        key = "methods.negative-binomial" if k else "methods.geometric"
        said = note(key, before=trials.n, n=k, last=count.copies)
    success = note("methods.success", outcome=count.arg, p=p)
    formula = times(others, powers(own)) if len(inside) == 1 else times(powers(own), others)
    rule = Rule("methods.waiting")
    yield StepPlan(rule, formula, (success, said), needs=trials.needs, lettered=False, effort=-1)


@method("P", 4)
def by_like_trials(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Independent copies that each do one of two things: their chances are powers."""
    parts = conjuncts(event)
    kinds = {each_copy(part): part for part in reversed(parts)}
    if len(parts) < 3 or len(kinds) > 2 or not all(map(meaning.place_of, parts)):
        return
    if len(deriver.graph.independent_parts(parts, known)) < len(parts):
        return
    found = {kind: deriver.chance_as_number(part, known) for kind, part in kinds.items()}
    numbers = [found[each_copy(part)][0] for part in parts]
    chances = [deriver.answer(probability(part, known)) for part in parts]
    if chances == [p.value for p in numbers] and set(chances) != {1}:
        needs = tuple(measure for _, measure in found.values())
        in_turn = [deriver.model.at_copy(each_copy(parts[0]), n) for n in range(1, len(parts))]
        is_waiting = (
            parts[:-1] == in_turn and numbers[-1] == rest_of(numbers[0]) and len(kinds) == 2
        )
        said = note("methods.geometric", before=len(in_turn), last=len(parts))
        success = note("methods.success", outcome=each_copy(parts[-1]), p=numbers[-1])
        notes = (success, said) if is_waiting else ()
        rule = rules.INDEPENDENT_GIVEN if needs[0].given else rules.INDEPENDENT
        yield StepPlan(rule, powers(numbers), notes, None, -1, needs, lettered=False)
