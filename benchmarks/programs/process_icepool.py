"""The chance alone, with icepool."""

import json
import sys
from fractions import Fraction
from pathlib import Path
from time import process_time

import icepool


def step_of(rules):
    if "up" in rules:
        up = Fraction(rules["up"])
        move = icepool.Die({1: up.numerator, -1: up.denominator - up.numerator})
        return lambda s: s if s in (0, rules["last"]) else move + s
    if "jumps" in rules:
        jumps = dict(rules["jumps"])
        return lambda s: s if s >= rules["last"] else (icepool.d6 + s).map(jumps)
    rows = [icepool.Die(dict(enumerate(row))) for row in rules["rows"]]
    return lambda s: rows[s] if s < len(rows) else s


seconds, answers = [], []
for rules, goal in json.loads(Path(sys.argv[1]).read_text()):
    start = process_time()
    end = icepool.map(step_of(rules), rules["start"], repeat="inf")
    answers.append(str(end.probability(goal)))
    seconds.append(process_time() - start)
print(json.dumps({"seconds": seconds, "answers": answers}))
