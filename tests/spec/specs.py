"""Specs written as text, checked or asked without a file."""

from pathlib import Path

from bayesspec.check.verdicts import base_problem, check_source
from bayesspec.core.errors import SpecError
from bayesspec.spec.loader import loads

PATH = Path("x.bayes.toml")
COIN = '[group.coin]\noutcomes = ["head", "tail"]\n'
EVERY_KIND_OF_KEY = r'''# [group.fake]
statement = """
[[question]]
p = 1"""
[group."状 态"]
p = { a = 0.5, 'b.c' = "1/2" }  # p = 2
[table.t]
p.x.y = 1
p . "\u0041" = { z = [1,
  [2, 3],  # 4, 5
] }
[[question]]
ask = "a"
[[question]]
ask = 'b'
[question.with]
n = 2024-01-01 10:00:00
[[question.wrong]]
answer = 1
'''


def faults_of(text, path=PATH):
    try:
        return list(check_source(loads(text, path)).faults)
    except SpecError as failure:
        return list(failure.faults)


def only_fault(text, path=PATH):
    faults = faults_of(text, path)
    assert len(faults) == 1, "\n".join(map(str, faults))
    return faults[0]


def places(text, path=PATH):
    return [(fault.line, fault.code) for fault in faults_of(text, path)]


def asker(text, path=PATH):
    problem = base_problem(loads(text, path))
    return lambda query: problem.answer(problem.bind(query).expr)
