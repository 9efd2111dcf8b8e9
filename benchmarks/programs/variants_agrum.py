"""Builds and queries a pyAgrum network for each problem of a job."""

import json
import sys
from time import perf_counter

from agrum_causes import answers

with open(sys.argv[1]) as job:
    problems = json.load(job)
answers([20, 30, 50], [1, 2, 3])
start = perf_counter()
found = [answer for problem in problems for answer in answers(*problem)]
print(json.dumps({"seconds": perf_counter() - start, "answers": found}))
