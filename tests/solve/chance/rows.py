"""Random problems about a row, and their answers by listing every row. No code of ours is used."""

import math
import operator
import random
from fractions import Fraction
from itertools import groupby, pairwise, permutations, product

SIGNS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


class RandomRow:
    """`x` is a row that may depend on a coin `c`; `y` may be paired with it; `z` may follow it.

    A world is a dict. `worlds` has each with its probability, and with what tells it apart.
    """

    def __init__(self, seed, ordered=True):
        self.random = random.Random(seed)
        choice = self.choice = self.random.choice
        self.ordered, self.alike = ordered, choice([False, True])
        self.replace = choice([False, False, True])
        size = choice([3, 4]) if self.replace else choice([4, 5, 6])
        distinct = choice([False, True])
        urn = list(range(1, size + 1)) if distinct else [choice([1, 2, 3]) for _ in range(size)]
        self.n = choice([2, 3, 4]) if self.replace else choice([2, 3, 4, size, size])
        self.has_parent = choice([False, False, True])
        self.urns = {0: urn, 1: [*urn[1:], 2] if self.has_parent else urn}
        self.has_pair = ordered and self.n <= 4 and choice([False, False, True])
        self.states = sorted({*urn, *self.urns[1]})
        self.spec = self._spec()
        self.worlds = list(self._worlds())

    def _spec(self):
        urns = f"from = {self.urns[0]}"
        if self.has_parent:
            urns = f"given = 'c'\nfrom.0 = {self.urns[0]}\nfrom.1 = {self.urns[1]}"
        keys = {
            "take": self.n,
            "replace": self.replace,
            "ordered": self.ordered,
            "alike": self.alike,
        }
        settings = "\n".join(f"{key} = {value}".lower() for key, value in keys.items())
        leader = "first(x = 2) <= 2" if self.ordered else "2 in x"
        return (
            f"define.lead = '{leader}'\ngroup.c.counts = {{ 0 = 1, 1 = 2 }}\n"
            f"[draw.x]\n{urns}\n{settings}\n"
            + self.has_pair
            * f"[table.y]\ngiven = 'x'\nrepeat = {self.n}\np = 'if(x = 1, 1, 1/3)'\n"
            + (self.n < 4) * "[table.z]\ngiven = 'lead'\np = { true = '1/4', false = 0 }\n"
        )

    def _worlds(self):
        for c, urn in self.urns.items():
            things = range(len(urn))
            draws = list(
                product(things, repeat=self.n) if self.replace else permutations(things, self.n)
            )
            for drawn in draws:
                x = [urn[thing] for thing in drawn]
                seen = x if self.alike else drawn
                lead = 2 in (x[:2] if self.ordered else x)
                zs = (
                    {True: Fraction(1, 4), False: Fraction(3, 4)}
                    if lead and self.n < 4
                    else {False: 1}
                )
                each = [
                    {True: 1} if v == 1 else {True: Fraction(1, 3), False: Fraction(2, 3)}
                    for v in x
                ]
                for z, y in product(zs, product(*each) if self.has_pair else [()]):
                    p = Fraction(1 + c, 3 * len(draws)) * zs[z] * math.prod(map(dict.get, each, y))
                    identity = (c, z, y, *(seen if self.ordered else sorted(seen)))
                    yield {"c": c, "x": x, "y": y, "z": z}, p, identity

    def _stretch(self):
        if not self.ordered or self.random.random() < 0.6:
            return "", slice(None)
        low = self.random.randint(1, self.n)
        high = self.random.randint(low, self.n)
        return f"[{low}..{high}]", slice(low - 1, high)

    def _marks(self):
        """An event of each copy, and its truth values along the row."""
        (at, part), a, b = self._stretch(), self.choice(self.states), self.choice(self.states)
        forms = [
            (f"x{at} = {a}", lambda w: [v == a for v in w["x"][part]]),
            (f"x{at} in [{a}, {b}]", lambda w: [v in (a, b) for v in w["x"][part]]),
            (f"x{at} > c + 1", lambda w: [v > w["c"] + 1 for v in w["x"][part]]),
        ] * 3 + [(f"x{at} = max(x)", lambda w: [v == max(w["x"]) for v in w["x"][part]])]
        if self.ordered:
            shifted = f"x[1..{self.n - 1}] < x[2..{self.n}]"
            forms.append((shifted, lambda w: [u < v for u, v in pairwise(w["x"])]))
            forms.append((f"x{at} = x[1]", lambda w: [v == w["x"][0] for v in w["x"][part]]))
        if self.has_pair:
            forms += [(f"y{at}", lambda w: list(w["y"][part]))] * 3
        return self.choice(forms)

    def number(self):
        (text, marks), (at, part), a = self._marks(), self._stretch(), self.choice(self.states)
        forms = [
            (f"count({text})", lambda w: sum(marks(w))),
            (f"distinct(x{at})", lambda w: len(set(w["x"][part]))),
            self.choice(
                [(f"{f.__name__}(x{at})", lambda w, f=f: f(w["x"][part])) for f in (sum, max)]
            ),
        ]
        if not self.ordered:
            return self.choice(forms)
        i = self.random.randrange(self.n)
        forms += [
            (f"x[{i + 1}]", lambda w: w["x"][i]),
            (f"first({text})", lambda w: _first(marks(w))),
            (f"position(x, {a})", lambda w: _first([v == a for v in w["x"]])),
            (f"run({text})", lambda w: max(_runs(marks(w)), default=0)),
        ]
        if not at:
            runs = f"max(run(x = {a}), run(x > 2))"
            forms.append(
                (
                    runs,
                    lambda w: max(
                        0, *_runs([v == a for v in w["x"]]), *_runs([v > 2 for v in w["x"]]), 0
                    ),
                )
            )
        if not self.has_parent and (part.start or 0) < len(self.urns[0]):
            own = self.urns[0]
            forms += [
                (f"matches(x{at})", lambda w: sum(map(operator.eq, w["x"][part], own[part])))
            ] * 2
        return self.choice(forms)

    def event(self, depth=1):
        if depth and self.random.random() < 0.4:
            (a, first), (b, second) = self.event(depth - 1), self.event(depth - 1)
            return self.choice(
                [
                    (f"({a} and {b})", lambda w: first(w) and second(w)),
                    (f"({a} or not ({b}))", lambda w: first(w) or not second(w)),
                ]
            )
        (x, one), (y, two) = self.number(), self.number()
        sign, bound = self.choice(list(SIGNS)), self.choice([0, 1, 2, 3])
        forms = [
            (f"{x} {sign} {bound}", lambda w: SIGNS[sign](one(w), bound)),
            (f"{x} {sign} {y}", lambda w: SIGNS[sign](one(w), two(w))),
        ] * 2 + [("z", lambda w: w["z"]) if self.n < 4 else ("c = 1", lambda w: w["c"] == 1)]
        if not self.ordered:
            return self.choice(forms)
        (at, part), (a, b) = self._stretch(), self.random.choices(self.states, k=2)
        i, j = self.random.sample(range(self.n), 2)

        def runs(w):
            return _runs([v in (a, b) for v in w["x"][part]])

        forms += [
            (f"together(x{at}, {a}, {b})", lambda w: len(runs(w)) < 2),
            (f"apart(x{at}, {a}, {b})", lambda w: set(runs(w)) <= {1}),
            (f"increasing(x{at})", lambda w: all(u < v for u, v in pairwise(w["x"][part]))),
            (f"x[{i + 1}] {sign} x[{j + 1}]", lambda w: SIGNS[sign](w["x"][i], w["x"][j])),
            (f"x[1..2] != [{a}, {b}]", lambda w: w["x"][:2] != [a, b]),
        ]
        return self.choice(forms)

    def query(self):
        """A query's text, and its value, which may be None or `math.inf`."""
        given, allowed = self.event(0) if self.random.random() < 0.4 else ("", lambda w: True)
        bar, worlds = given and f" | {given}", [each for each in self.worlds if allowed(each[0])]
        whole = sum(p for _, p, _ in worlds)
        (event, holds), (number, value) = self.event(), self.number()
        kind = self.choice(["ways", "ways", "P", "P", "E", "dist"])
        if kind == "ways":
            return f"ways({event}{bar})", len({identity for w, _, identity in worlds if holds(w)})
        text = f"{kind}({event if kind == 'P' else number}{bar})"
        chances = {}
        for world, p, _ in worlds:
            key = holds(world) if kind == "P" else value(world)
            chances[key] = chances.get(key, 0) + p / whole
        mean = sum(key * p for key, p in chances.items())
        return text, (chances if kind == "dist" else mean) if whole else None


def _first(marks):
    return marks.index(True) + 1 if any(marks) else math.inf


def _runs(marks):
    return [len(list(run)) for holds, run in groupby(marks) if holds]
