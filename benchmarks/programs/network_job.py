"""What every side does with a job: load each network, then time its queries."""

import json
import sys
from time import perf_counter


def work(load, ask):
    with open(sys.argv[1]) as job:
        tasks = json.load(job)
    results = []
    for task in tasks:
        loaded = load(task["file"])
        start = perf_counter()
        answers = [ask(loaded, query) for query in task["queries"]]
        results.append({"seconds": perf_counter() - start, "answers": answers})
    print(json.dumps(results, default=str))
