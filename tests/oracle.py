"""Random chance problems, and their answers by listing every outcome. No code of ours is used."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product


class RandomProblem:
    """`spec` is the file; `worlds` is every assignment, as a dict, with its probability."""

    def __init__(self, seed, repeats):
        self.random = random.Random(seed)
        self.spec, self.states, self.copies = "", {}, {}
        self.worlds = [({}, Fraction(1))]
        self.definitions = {}
        size = self.random.choice([2, 3])
        for name in "uvwxy"[: self.random.randint(2, 3 if repeats else 5)]:
            kind = self.random.choice(["one", "repeat", "urn", "urn"] if repeats else ["one"])
            self._add(name, kind, size if self.random.random() < 0.8 else 2)
        self.spec += "[define]\n" + "".join(f'{k} = "{v}"\n' for k, v in self.definitions.items())

    def _parents(self, kind, copies):
        """Each as its name in `given`, its possible values, and its value for one copy."""
        options = []
        for name, states in self.states.items():
            if not self.copies[name]:
                options.append((name, states, lambda w, i, name=name: w[name]))
                continue
            options.append((f"{name}[1]", states, lambda w, i, name=name: w[name][0]))
            if kind == "repeat" and self.copies[name] == copies:
                options.append((name, states, lambda w, i, name=name: w[name][i]))
            self.definitions[f"n{name}"] = f"count({name} = {_key(states[0])})"
            counts = range(self.copies[name] + 1)
            options.append((f"n{name}", counts, lambda w, i, n=name, s=states: w[n].count(s[0])))
        return self.random.sample(options, min(len(options), self.random.choice([0, 1, 1, 2])))

    def _add(self, name, kind, copies):
        choice = self.random.choice
        kinds = [[0, 1], [-1, 2, 5], [1, 2, 3], [f"{name}a", f"{name}b"], [True, False]]
        states = choice(kinds)
        parents = self._parents(kind, copies)
        rows = {}
        for combination in product(*(values for _, values, _ in parents)):
            rows[combination] = {state: choice([0, 1, 1, 2, 3]) for state in states}
            while sum(rows[combination].values()) < (copies if kind == "urn" else 1):
                rows[combination][choice(states)] += 1
        replace = kind != "urn" or choice([True, False, False])
        self._write(name, kind, copies, replace, [given for given, _, _ in parents], rows)
        self.states[name], self.copies[name] = states, 0 if kind == "one" else copies
        worlds = []
        for world, p in self.worlds:
            for drawn in product(states, repeat=self.copies[name] or 1):
                chance = p
                for i, state in enumerate(drawn):
                    row = rows[tuple(value(world, i) for _, _, value in parents)]
                    gone = () if replace else drawn[:i]
                    left = max(0, row[state] - gone.count(state))
                    chance *= Fraction(left, sum(row.values()) - len(gone))
                if chance:
                    worlds.append(({**world, name: drawn[0] if kind == "one" else drawn}, chance))
        self.worlds = worlds

    def _write(self, name, kind, copies, replace, given, rows):
        section = "draw" if kind == "urn" else "table" if given else "group"
        lines = [f"[{section}.{name}]", f"given = {given}" if given else ""]
        if kind != "one":
            lines.append(f"{'take' if kind == 'urn' else 'repeat'} = {copies}")
        if kind == "urn":
            lines.append(f"replace = {_key(replace)}")
        form = "from" if kind == "urn" else self.random.choice(["p", "counts"])
        for combination, row in rows.items():
            over = f"/{sum(row.values())}" if form == "p" else ""
            cells = ", ".join(f'"{_key(state)}" = "{n}{over}"' for state, n in row.items())
            lines.append(
                ".".join([form, *(f'"{_key(s)}"' for s in combination)]) + f" = {{{cells}}}"
            )
        self.spec += "\n".join(lines) + "\n"

    def _one(self, names):
        """One value of a variable: its text, its function of a world, and its states."""
        name = self.random.choice(names)
        if not self.copies[name]:
            return name, lambda w: w[name], self.states[name]
        i = self.random.randrange(self.copies[name])
        return f"{name}[{i + 1}]", lambda w: w[name][i], self.states[name]

    def number(self, depth=1):
        choice = self.random.choice
        numeric = [name for name, states in self.states.items() if type(states[0]) is int]
        repeated = [name for name, copies in self.copies.items() if copies]
        forms = ["count"] + ["value"] * 2 * bool(numeric) + ["total"] * 4 * bool(repeated)
        form = choice(forms + ["arithmetic", "if"] * depth)
        if form == "value":
            return self._one(numeric)[:2]
        if form == "count":
            events = [self.event(0, simple=True) for _ in range(choice([1, 2, 4]))]
            text = ", ".join(text for text, _ in events)
            return f"count({text})", lambda w: sum(holds(w) for _, holds in events)
        if form == "total":
            return self._total(choice(repeated), repeated, numeric)
        (a, first), (b, second) = self.number(0), self.number(0)
        if form == "if":
            text, holds = self.event(0)
            return f"if({text}, {a}, {b})", lambda w: first(w) if holds(w) else second(w)
        return choice(
            [
                (f"({a} + {b})", lambda w: first(w) + second(w)),
                (f"({a} * {b})", lambda w: first(w) * second(w)),
                (f"({a} - {b} / 2)", lambda w: first(w) - Fraction(second(w), 2)),
            ]
        )

    def _total(self, name, repeated, numeric):
        choice = self.random.choice
        state = choice(self.states[name])
        other = choice([each for each in repeated if self.copies[each] == self.copies[name]])
        its = choice(self.states[other])
        totals = [
            (f"count({name} = {_key(state)})", lambda w: w[name].count(state)),
            (f"count({name} = {name}[1])", lambda w: w[name].count(w[name][0])),
            (f"distinct({name})", lambda w: len(set(w[name]))),
            (
                f"count({name} = {_key(state)} or {other} = {_key(its)})",
                lambda w: sum(
                    a == state or b == its for a, b in zip(w[name], w[other], strict=True)
                ),
            ),
        ]
        if name in numeric:
            totals += [
                (f"{f.__name__}({name})", lambda w, f=f: f(w[name])) for f in (sum, min, max)
            ]
            totals += [
                (f"sum({name}^2 / 3)", lambda w: sum(Fraction(x * x, 3) for x in w[name])),
                (f"distinct({name} > 1)", lambda w: len({x > 1 for x in w[name]})),
                (f"count({name} = max({name}))", lambda w: w[name].count(max(w[name]))),
            ]
        return choice(totals)

    def event(self, depth=2, simple=False):
        choice = self.random.choice
        repeated = [name for name, copies in self.copies.items() if copies]
        forms = ["state"] * 3 + ["and", "and", "or", "not"] * bool(depth)
        form = choice(
            forms if simple else forms + ["compare"] * 2 + ["copies"] * 2 * bool(repeated)
        )
        if form == "state":
            text, value, states = self._one(list(self.states))
            state = choice(states)
            return f"{text} = {_key(state)}", lambda w: value(w) == state
        if form == "compare":
            (text, value), bound = self.number(min(depth, 1)), choice([0, 1, 2, 3])
            return choice(
                [
                    (f"{text} = {bound}", lambda w: value(w) == bound),
                    (f"{text} >= {bound}", lambda w: value(w) >= bound),
                    (f"0 < {text} <= {bound}", lambda w: 0 < value(w) <= bound),
                ]
            )
        if form == "copies":
            name = choice(repeated)
            state, pattern = (
                choice(self.states[name]),
                choice([[1, 1], [2], [2, 1], [3], [1, 1, 1]]),
            )
            i, j = self.random.sample(range(self.copies[name]), 2)
            return choice(
                [
                    (f"{name}[{i + 1}] = {name}[{j + 1}]", lambda w: w[name][i] == w[name][j]),
                    (f"{_key(state)} in {name}", lambda w: state in w[name]),
                    (
                        f"pattern({name}) = {pattern}",
                        lambda w: sorted(Counter(w[name]).values(), reverse=True) == pattern,
                    ),
                ]
            )
        (a, first), (b, second) = self.event(depth - 1), self.event(depth - 1)
        if form == "not":
            return f"not ({a})", lambda w: not first(w)
        if form == "or":
            return f"({a} or {b})", lambda w: first(w) or second(w)
        return f"({a} and {b})", lambda w: first(w) and second(w)

    def query(self):
        """A query's text, and its value; None if its condition is impossible."""
        given, allowed = self.event(1) if self.random.random() < 0.7 else ("", lambda w: True)
        bar = f" | {given}" if given else ""
        worlds = [(world, p) for world, p in self.worlds if allowed(world)]
        whole = sum(p for _, p in worlds)

        def mean(value):
            return sum(value(world) * p for world, p in worlds) / whole

        (a, first), (b, second) = self.event(), self.event(0)
        (x, one), (y, two) = self.number(), self.number(0)
        text, value = self.random.choice(
            [(f"P({a}{bar})", lambda: mean(first))] * 5
            + [
                (f"E({x}{bar})", lambda: mean(one)),
                (f"Var({x}{bar})", lambda: mean(lambda w: one(w) ** 2) - mean(one) ** 2),
                (
                    f"Cov({x}, {y}{bar})",
                    lambda: mean(lambda w: one(w) * two(w)) - mean(one) * mean(two),
                ),
                (
                    f"dist({x}{bar})",
                    lambda: {
                        v: mean(lambda w, v=v: one(w) == v) for v in {one(w) for w, _ in worlds}
                    },
                ),
                (
                    f"independent({a}, {b}{bar})",
                    lambda: mean(lambda w: first(w) and second(w)) == mean(first) * mean(second),
                ),
            ]
        )
        return text, value() if whole else None


def _key(state):
    return str(state).lower()
