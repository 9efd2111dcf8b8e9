"""The counting problems of a job, in icepool."""

import json
import sys
from time import perf_counter

from icepool import Deck, d


def birthdays(people, days):
    return d(days).pool(people).largest_count().probability(">=", 2)


def hand(cards, pattern, ranks):
    return Deck(range(ranks), times=4).deal(cards).all_counts().probability(tuple(pattern))


def dice(count, total, sides):
    return (count @ d(sides)).probability(">=", total)


SOLVERS = {"birthdays": birthdays, "hand": hand, "dice": dice}

with open(sys.argv[1]) as job:
    problems = json.load(job)
seconds, answers = [], []
for kind, numbers in problems:
    start = perf_counter()
    answers.append(SOLVERS[kind](*numbers))
    seconds.append(perf_counter() - start)
print(json.dumps({"seconds": seconds, "answers": answers}, default=str))
