"""Builds the model of each spec named, and answers its question. Reading the file is not timed."""

import json
import sys
from pathlib import Path
from time import perf_counter

from bayesspec import Problem
from bayesspec.spec.loader import load

seconds, answers = [], []
for source in [load(Path(path), ()) for path in sys.argv[1:]]:
    start = perf_counter()
    answers.append(Problem(source).ask(source.spec.question[0].ask))
    seconds.append(perf_counter() - start)
print(json.dumps({"seconds": seconds, "answers": answers}, default=str))
