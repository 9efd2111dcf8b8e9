"""Builds the model of each spec named, and answers its questions. Reading the file is not timed."""

import json
import sys
from pathlib import Path
from time import process_time

from bayesspec import Problem
from bayesspec.spec.loader import load

sys.set_int_max_str_digits(0)
seconds, firsts, answers = [], [], []
for source in [load(Path(path), ()) for path in sys.argv[1:]]:
    start = process_time()
    problem, (chance, mean) = Problem(source), source.spec.question
    found = [problem.ask(chance.ask)]
    firsts.append(process_time() - start)
    answers.append([*found, problem.ask(mean.ask)])
    seconds.append(process_time() - start)
print(json.dumps({"seconds": seconds, "firsts": firsts, "answers": answers}, default=str))
