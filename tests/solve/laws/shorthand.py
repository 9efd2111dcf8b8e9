"""Specs in a few lines: `X[3] | N ~ Poisson(N)`, or `X ~ X on 0 < X < 1 !` to normalize."""

import json
import re

import bayesspec
from bayesspec.numbers.rounding import significant

_LAW = re.compile(
    r"(\w+)(?:\[(\d+)\])?(?: \| ([\w, ]+))? ~ (?:(cdf|pmf) )?(.*?)(?: on (.*?))?( !)?"
)


def text_of(model):
    lines = []
    for line in map(str.strip, model.split(";")):
        if not (match := _LAW.fullmatch(line)):
            lines.append(line)
            continue
        name, repeat, given, form, formula, where, scaled = match.groups()
        keys = {
            form or ("density" if where else "law"): formula,
            "where": where,
            "repeat": repeat and int(repeat),
            "given": given and given.split(", "),
            "normalize": bool(scaled),
        }
        lines += [f"variable.{name}.{key} = {json.dumps(v)}" for key, v in keys.items() if v]
    return "\n".join(lines) + "\n"


def problem(model):
    return bayesspec.loads(text_of(model))


def is_close(value, expected, digits=10):
    return abs(float(significant(value, 17)) - expected) <= abs(expected) * 10**-digits + 1e-300
