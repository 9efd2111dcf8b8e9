"""Three chains, each as a spec of ours and as a model in the PRISM language, which Storm reads."""

from fractions import Fraction
from random import Random
from typing import NamedTuple


class Chain(NamedTuple):
    """The questions are the chance of stopping at the `goal`, and the mean number of steps.

    `rules` are what the other peer builds it from.
    """

    spec: str
    prism: str
    goal: int
    rules: dict


def _questions(goal: int) -> str:
    return f'[[question]]\nask = "P(s = {goal})"\n[[question]]\nask = "E(steps)"\n'


def _prism(last: int, start: int, stop: str, commands: list[str]) -> str:
    lines = [f"s: [0..{last}] init {start};", *commands, "[] stop -> true;"]
    module = "\n".join(["module chain", *lines, "endmodule"])
    rewards = 'rewards "steps" !stop: 1; endrewards\nlabel "stop" = stop;'
    return f"dtmc\nformula stop = {stop};\n{module}\n{rewards}\n"


def walk(random: Random, states: int = 3000) -> Chain:
    """Gambler's ruin from near the middle."""
    up, last = random.choice(["9/19", "18/37", "10/21"]), states - 1
    start = last // 2 + random.randint(-20, 20)
    spec = f"""[process]
start = {{ s = {start} }}
until = "s = 0 or s = {last}"
move = [{{ p = "{up}", set = {{ s = "s + 1" }} }}, {{ p = "rest", set = {{ s = "s - 1" }} }}]
"""
    command = f"[] !stop -> {up}: (s'=s+1) + {1 - Fraction(up)}: (s'=s-1);"
    prism = _prism(last, start, f"s=0 | s={last}", [command])
    return Chain(spec + _questions(last), prism, last, {"start": start, "last": last, "up": up})


def board(random: Random, squares: int = 100) -> Chain:
    """Snakes and ladders with a die. The goal is to finish on the last square exactly."""
    ends = random.sample(range(2, squares), 36)
    jumps = dict(zip(ends[::2], ends[1::2], strict=True))
    cases = "".join(f"if(landed = {a}, {b}, " for a, b in jumps.items())
    spec = f"""group.die.outcomes = "1..6"
define.landed = "s + die"
[process]
start = {{ s = 0 }}
fresh = ["die"]
until = "s >= {squares}"
move = [{{ p = 1, set = {{ s = "{cases}landed{")" * len(jumps)}" }} }}]
"""
    moves = (
        "1/6: (s'=" + "".join(f"s+{die}={a} ? {b} : " for a, b in jumps.items()) + f"s+{die})"
        for die in range(1, 7)
    )
    prism = _prism(squares + 5, 0, f"s>={squares}", [f"[] !stop -> {' + '.join(moves)};"])
    rules = {"start": 0, "last": squares, "jumps": list(jumps.items())}
    return Chain(spec + _questions(squares), prism, squares, rules)


def dense(random: Random, states: int = 50) -> Chain:
    """Every state leads to every other, until one of the last two is reached."""
    rows = [[random.randint(1, 9) for _ in range(states)] for _ in range(states - 2)]
    chances = [[f"{weight}/{sum(row)}" for weight in row] for row in rows]
    lines = (
        f"p.{i} = {{ " + ", ".join(f'{j} = "{p}"' for j, p in enumerate(row)) + " }\n"
        for i, row in enumerate(chances)
    )
    spec = f'[chain.s]\nstart = 0\nuntil = "s >= {states - 2}"\n{"".join(lines)}'
    commands = [
        f"[] s={i} -> " + " + ".join(f"{p}: (s'={j})" for j, p in enumerate(row)) + ";"
        for i, row in enumerate(chances)
    ]
    prism = _prism(states - 1, 0, f"s>={states - 2}", commands)
    return Chain(spec + _questions(states - 1), prism, states - 1, {"start": 0, "rows": rows})
