"""What every side does with a job: load each network, then time its queries."""

import json
import os
import sys
import time

clock = getattr(time, os.environ.get("BENCH_CLOCK", "perf_counter"))


def work(load, ask):
    with open(sys.argv[1]) as job:
        tasks = json.load(job)
    results = []
    for task in tasks:
        loaded = load(task["file"])
        start = clock()
        answers = [ask(loaded, query) for query in task["queries"]]
        results.append({"seconds": clock() - start, "answers": answers})
    print(json.dumps(results, default=str))
