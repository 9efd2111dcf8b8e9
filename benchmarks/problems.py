"""Random small problems as specs, with answers derived here, by hand."""

import json
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple


def question(ask: str, **keys: object) -> str:
    pairs = {"ask": ask, **keys}.items()
    lines = (f"{key} = {json.dumps(value, default=str)}\n" for key, value in pairs)
    return f"\n[[question]]\n{''.join(lines)}"


def questions(asks: Iterable[str]) -> str:
    return "".join(map(question, asks))


def shares(random: Random, parts: int, whole: int) -> list[int]:
    """Positive numbers that add up to `whole`."""
    cuts = sorted(random.sample(range(1, whole), parts - 1))
    return [high - low for low, high in zip([0, *cuts], [*cuts, whole], strict=True)]


class Screening(NamedTuple):
    """One test for one condition, in hundredths."""

    prior: int
    hit: int
    false_alarm: int

    @classmethod
    def drawn(cls, random: Random) -> "Screening":
        return cls(random.randint(1, 20), random.randint(80, 99), random.randint(2, 15))

    def answer(self) -> Fraction:
        found = self.prior * self.hit
        return Fraction(found, found + (100 - self.prior) * self.false_alarm)

    def spec(self) -> str:
        return self._written([f"{n}%" for n in self], [n / 100 for n in self])

    def varying_spec(self) -> str:
        """The same at its base values, with 5,600 variants."""
        ranges = {"prior": (0.01, 0.2), "hit": (0.8, 0.99), "alarm": (0.02, 0.15)}
        params = "".join(
            f"{name} = {{ value = {value / 100}, from = {low}, to = {high}, step = 0.01 }}\n"
            for (name, (low, high)), value in zip(ranges.items(), self, strict=True)
        )
        shown = [f"{{{{ {name} | percent }}}}" for name in ranges]
        return self._written(shown, [f'"{name}"' for name in ranges], f"\n[params]\n{params}")

    def _written(self, shown: Sequence[str], numbers: Sequence[object], params: str = "") -> str:
        text = "Someone tests positive. How likely are they to be a carrier?"
        return f"""statement = '''
{shown[0]} of people carry a germ. A test finds {shown[1]} of them and flags {shown[2]} of the rest.
'''
{params}
[group.status]
p = {{ carrier = {numbers[0]}, healthy = "rest" }}

[table.test]
given = "status"
p.carrier = {{ positive = {numbers[1]}, negative = "rest" }}
p.healthy = {{ positive = {numbers[2]}, negative = "rest" }}
{question("P(carrier | positive)", text=text, expect=self.answer())}"""


class ScreeningGrid(NamedTuple):
    """A test with 50 × 20 × 20 variants. Its first `expect` is wrong just at the `slip`."""

    axes: Sequence[Sequence[float]]
    slip: list[float] | None

    @classmethod
    def drawn(cls, random: Random, slips: bool) -> "ScreeningGrid":
        starts = (random.randint(1, 30), random.randint(700, 790), random.randint(5, 50))
        axes = [
            [(start + step * n) / 1000 for n in range(size)]
            for start, step, size in zip(starts, (1, 10, 10), (50, 20, 20), strict=True)
        ]
        return cls(axes, [random.choice(axis[1:]) for axis in axes] if slips else None)

    def spec(self) -> str:
        names = ("prior", "hit", "alarm")
        params = "".join(
            f"{name} = {{ value = {low}, from = {low}, to = {high}, step = {second - low:.3f} }}\n"
            for name, (low, second, *_, high) in zip(names, self.axes, strict=True)
        )
        positive = first = "(prior * hit + (1 - prior) * alarm)"
        if self.slip:
            there = " and ".join(f"{n} = {x}" for n, x in zip(names, self.slip, strict=True))
            first = f"if({there}, 0, {positive})"
        answers = {
            "P(positive)": first,
            "P(carrier | positive)": f"prior * hit / {positive}",
            "P(healthy | negative)": f"(1 - prior) * (1 - alarm) / (1 - {positive})",
        }
        return f"""[params]
{params}
[group.status]
p = {{ carrier = "prior", healthy = "rest" }}

[table.test]
given = "status"
p.carrier = {{ positive = "hit", negative = "rest" }}
p.healthy = {{ positive = "alarm", negative = "rest" }}
{"".join(question(ask, expect=answer) for ask, answer in answers.items())}"""


class Causes(NamedTuple):
    """Three causes and one effect, in hundredths, with three questions."""

    priors: Sequence[int]
    rates: Sequence[int]

    @classmethod
    def drawn(cls, random: Random) -> "Causes":
        return cls(shares(random, 3, 100), [random.randint(1, 99) for _ in range(3)])

    def answers(self) -> list[Fraction]:
        joint = [prior * rate for prior, rate in zip(self.priors, self.rates, strict=True)]
        total = sum(joint)
        return [
            Fraction(total, 10_000),
            Fraction(joint[0], total),
            Fraction(100 * self.priors[1] - joint[1], 10_000 - total),
        ]

    def spec(self) -> str:
        return self._written([p / 100 for p in self.priors], [r / 100 for r in self.rates])

    def varying_spec(self) -> str:
        """The same at its base values, with over two billion variants."""
        priors, rates = ['"a"', '"b"', '"rest"'], ['"x"', '"y"', '"z"']
        values = dict(zip("abxyz", [*self.priors[:2], *self.rates], strict=True))
        lines = [
            f"{name} = {{ value = {value / 100}, from = 0.01, "
            f"to = {0.49 if name in 'ab' else 0.99}, step = 0.01 }}\n"
            for name, value in values.items()
        ]
        statement = (
            'statement = "Three mills make {{ a | percent }}, {{ b | percent }} and the rest of '
            'the cloth. They spoil {{ x | percent }}, {{ y | percent }} and {{ z | percent }}."'
        )
        return f"{statement}\n\n[params]\n{''.join(lines)}\n{self._written(priors, rates)}"

    @classmethod
    def drawn_to_vary(cls, random: Random) -> "Causes":
        first, second = random.randint(1, 49), random.randint(1, 49)
        return cls.drawn(random)._replace(priors=[first, second, 100 - first - second])

    def _written(self, priors: Sequence[object], rates: Sequence[object]) -> str:
        asks = ["P(spoiled)", "P(north | spoiled)", "P(south | not spoiled)"]
        asked = (question(ask, expect=a) for ask, a in zip(asks, self.answers(), strict=True))
        return f"""[group.mill]
p = {{ north = {priors[0]}, south = {priors[1]}, west = {priors[2]} }}

[table.cloth]
given = "mill"
p.north = {{ spoiled = {rates[0]}, sound = "rest" }}
p.south = {{ spoiled = {rates[1]}, sound = "rest" }}
p.west = {{ spoiled = {rates[2]}, sound = "rest" }}
{"".join(asked)}"""


def bank_of(problems: Iterable[Causes]) -> dict[str, str]:
    return {f"mills-{n}.bayes.toml": problem.spec() for n, problem in enumerate(problems)}


def birthdays(people: int, days: int = 365) -> str:
    model = f'[group.day]\noutcomes = "1..{days}"\nrepeat = {people}\n'
    return model + question(f"P(distinct(day) < {people})")


def hand(cards: int, pattern: Sequence[int], ranks: int = 13) -> str:
    deck = f'{{ rank = "1..{ranks}", suit = ["S", "H", "D", "C"] }}'
    model = f"[draw.hand]\ndeck = {deck}\ntake = {cards}\n"
    return model + question(f"P(pattern(hand.rank) = {list(pattern)})")


def dice(count: int, total: int, sides: int = 6) -> str:
    model = f'[group.die]\noutcomes = "1..{sides}"\nrepeat = {count}\n'
    return model + question(f"P(sum(die) >= {total})")


def _near(random: Random, n: int) -> list[int]:
    return random.sample(range(max(0, n - 8), n), min(n, random.randint(0, 3)))


# For each shape, how many variables it has, and the parents of the nth.
SHAPES: dict[str, tuple[int, Callable[[Random, int], list[int]]]] = {
    "chain": (200, lambda _, n: [n - 1][:n]),
    "tree": (300, lambda random, n: random.sample(range(n), min(n, 1))),
    "star": (100, lambda _, n: [0][:n]),
    "grid": (36, lambda _, n: [n - 1] * (n % 6 > 0) + [n - 6] * (n >= 6)),
    "layers": (60, lambda random, n: random.sample(range(15), 3) if n >= 15 else []),
    "tangle": (30, lambda random, n: random.sample(range(n), min(n, 3))),
}


def network(random: Random, size: int, choose: Callable[[Random, int], list[int]] = _near) -> str:
    """A BIF file. By default each variable has up to three parents among the eight before it."""
    states = [["low", "mid", "high"][: random.randint(2, 3)] for _ in range(size)]
    blocks = ["network generated {\n}"]
    for n, labels in enumerate(states):
        kind = f"type discrete [ {len(labels)} ] {{ {', '.join(labels)} }};"
        blocks.append(f"variable v{n} {{\n  {kind}\n}}")
    for n, labels in enumerate(states):
        parents = choose(random, n)
        given = f" | {', '.join(f'v{parent}' for parent in parents)}" * bool(parents)
        blocks.append(f"probability ( v{n}{given} ) {{")
        for row in product(*(states[parent] for parent in parents)):
            numbers = ", ".join(str(share / 100) for share in shares(random, len(labels), 100))
            blocks.append(f"  ({', '.join(row)}) {numbers};" if row else f"  table {numbers};")
        blocks.append("}")
    return "\n".join(blocks) + "\n"
