"""Random chains and processes, each with a plain Python twin that uses none of our code."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise, product

HORIZON = 4


def shares(rng, keys, sparse=True):
    weights = {key: rng.choice([0, 0, 1, 2, 3] if sparse else [1, 2, 3]) for key in keys}
    weights[rng.choice(list(keys))] += 1
    return {key: Fraction(w, sum(weights.values())) for key, w in weights.items() if w}


def inline(row):
    return "{ " + ", ".join(f'{key} = "{p}"' for key, p in row.items()) + " }"


class RandomWalk:
    """A value x from 0 up, which may be given a coin, emit a signal and stop.

    As a process, its moves may also depend on whether the steps so far are odd.
    """

    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        self.states = range(rng.randint(2, 5))
        self.is_chain, self.emits = rng.random() < 0.5, rng.random() < 0.4
        self.coin = shares(rng, "ht", sparse=False) if rng.random() < 0.35 else {"h": 1}
        self.stops = set(rng.sample(self.states, rng.randint(0, min(2, len(self.states) - 1))))
        self.cycle = 1 if self.is_chain else rng.choice([1, 1, 2])
        self.start = shares(rng, self.states) if self.is_chain else {rng.choice(self.states): 1}
        cases = product(self.coin, range(self.cycle), self.states)
        self.rows = {case: shares(rng, self.states) for case in cases}
        self.signal = {x: Fraction(rng.randint(0, 4), 4) for x in self.states}

    @property
    def spec(self):
        is_given = len(self.coin) > 1
        lines = [f"group.coin.p = {inline(self.coin)}"] * is_given
        if self.emits:
            lines += [f'table.on = {{ given = "x", p = {inline(self.signal)} }}']
        lines += ["[chain.x]" if self.is_chain else "[process]", *['given = "coin"'] * is_given]
        lines += [f'until = "x in {sorted(self.stops)}"'] * bool(self.stops)
        if self.is_chain:
            rows = self.rows.items()
            lines += [f"p.{(c + '.') * is_given}{x} = {inline(row)}" for (c, _, x), row in rows]
            return "\n".join([*lines, f"start = {inline(self.start)}"])
        lines += [f"start = {{ x = {min(self.start)} }}"]
        for (c, phase, x), row in self.rows.items():
            when = f"x = {x} and mod(steps, {self.cycle}) = {phase}" + f" and coin = {c}" * is_given
            for y, p in row.items():
                lines += ["[[process.move]]", f'when = "{when}"', f'p = "{p}"', f"set.x = {y}"]
        return "\n".join(lines)

    def row(self, coin, time, x):
        return {x: 1} if x in self.stops else self.rows[coin, time % self.cycle, x]

    def paths(self):
        """Each coin, path and run of signals up to the horizon, with its probability."""
        found = [(c, (x,), p * q) for c, p in self.coin.items() for x, q in self.start.items()]
        for time in range(HORIZON):
            found = [
                (c, (*xs, y), p * q)
                for c, xs, p in found
                for y, q in self.row(c, time, xs[-1]).items()
            ]
        for c, xs, p in found:
            for ons in product([True, False], repeat=3) if self.emits else [()]:
                chance = p
                for x, on in zip(xs[1:], ons, strict=False):
                    chance *= self.signal[x] if on else 1 - self.signal[x]
                if chance:
                    yield (c, xs, (None, *ons)), chance

    def event(self):
        """A query's text, and its value on a path."""
        rng = self.random
        i, j = rng.randint(0, HORIZON), rng.randint(1, 3)
        a, b, k = rng.choice(self.states), rng.choice(self.states), rng.randint(0, 3)
        options = [
            (f"x[{i}] = {a}", lambda c, xs, on: xs[i] == a),
            (f"x[{i}] >= x[{j}]", lambda c, xs, on: xs[i] >= xs[j]),
            (f"x[{j}..{j + 1}] = [{a}, {b}]", lambda c, xs, on: xs[j : j + 2] == (a, b)),
            (f"(x[1] = {a} or x[3] = {b})", lambda c, xs, on: xs[1] == a or xs[3] == b),
            (f"count(x[1..4] = {a}) >= {j}", lambda c, xs, on: xs[1:].count(a) >= j),
            (f"time(x = {a}) <= {k}", lambda c, xs, on: a in xs[: k + 1]),
            (f"time(x = {a}, after = 1) = 2", lambda c, xs, on: xs[1] != a == xs[2]),
            (
                f"run(x[1..4] = {a}) >= 2",
                lambda c, xs, on: (a, a) in pairwise(xs[1:]),
            ),
        ]
        if self.stops:
            options += [(f"steps <= {k}", lambda c, xs, on: xs[k] in self.stops)]
            options += [(f"(steps <= {k} and x = {a})", lambda c, xs, on: a == xs[k] in self.stops)]
        if self.emits:
            options += [(f"on[{j}]", lambda c, xs, on: on[j])] * 3
            options += [("on[1..2] = [true, false]", lambda c, xs, on: on[1] and not on[2])] * 3
        if len(self.coin) > 1:
            options += [("coin = h", lambda c, xs, on: c == "h")] * 2
        return rng.choice(options)

    def quantity(self):
        rng = self.random
        i, a = rng.randint(0, HORIZON), rng.choice(self.states)

        def wait(xs):
            return min([*xs, a].index(a), 3)

        return rng.choice(
            [
                (f"x[{i}]", lambda c, xs, on: xs[i]),
                (f"x[{i}] * x[2] - 1", lambda c, xs, on: xs[i] * xs[2] - 1),
                (f"count(x[0..4] = {a})", lambda c, xs, on: xs.count(a)),
                ("sum(x[1..4])", lambda c, xs, on: sum(xs[1:])),
                ("max(x[1..3])", lambda c, xs, on: max(xs[1:4])),
                (f"min(time(x = {a}), 3)", lambda c, xs, on: wait(xs)),
            ]
        )

    def bounded(self, paths):
        """A query with a last index, and its answer; None if it is undefined."""
        rng = self.random
        conditions = [self.event() for _ in range(rng.choice([0, 0, 1, 1, 2]))]
        given = " | " + ", ".join(text for text, _ in conditions) if conditions else ""
        kind = rng.choice(["P", "P", "P", "E", "Var", "dist", "argmax"])
        text, value = self.event() if kind == "P" else self.quantity()
        if kind == "argmax":
            text, value = "x[1..3]", lambda c, xs, on: ", ".join(map(str, xs[1:4]))
        weights = Counter()
        for path, p in paths:
            if all(holds(*path) for _, holds in conditions):
                weights[value(*path)] += p
        chances = {x: Fraction(w) / weights.total() for x, w in weights.items()}
        answers = {
            "P": lambda: chances.get(True, 0),
            "E": lambda: sum(x * p for x, p in chances.items()),
            "Var": lambda: sum(x * x * p for x, p in chances.items()) - answers["E"]() ** 2,
            "dist": lambda: chances,
            "argmax": lambda: {x for x, p in chances.items() if p == max(chances.values())},
        }
        return f"{kind}({text}{given})", answers[kind]() if chances else None

    def matrix(self):
        """Every coin, phase and value; the transition matrix; and the first distribution."""
        states = list(self.rows)
        rows = [
            [
                self.row(c, t, x).get(y, 0) * ((d, u) == (c, (t + 1) % self.cycle))
                for d, u, y in states
            ]
            for c, t, x in states
        ]
        return states, rows, [self.coin[c] * self.start.get(x, 0) * (not t) for c, t, x in states]

    def simulated(self, rng, length):
        def pick(row):
            return rng.choices(list(row), list(map(float, row.values())))[0]

        coin, xs = pick(self.coin), [pick(self.start)]
        while len(xs) < length and xs[-1] not in self.stops:
            xs.append(pick(self.row(coin, len(xs) - 1, xs[-1])))
        return xs
