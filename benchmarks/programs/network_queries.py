"""Draws 20 queries a pass on each network, with pgmpy's answers. Arguments: SEED PASSES BIF…

There are four for each of 0 to 4 observations. The evidence comes from a forward sample, so it is
possible, and every answer is strictly between 0 and 1.
"""

import json
import sys
from random import Random

from network_pgmpy import ask, load
from networkx import lexicographical_topological_sort


def forward_sample(tables):
    sample = {}
    for table in tables:
        name, *parents = table.variables
        row = table.values[:, *(table.get_state_no(parent, sample[parent]) for parent in parents)]
        sample[name] = random.choices(table.state_names[name], row)[0]
    return sample


def drawn_query(engine, tables, observations):
    while True:
        sample = forward_sample(tables)
        target, *seen = random.sample(tables, observations + 1)
        query = {
            "target": [target.variable, random.choice(target.state_names[target.variable])],
            "evidence": {table.variable: sample[table.variable] for table in seen},
        }
        if 1e-9 < (p := ask(engine, query)) < 1 - 1e-9:
            return query | {"p": p}


def drawn_sets(file, passes):
    engine = load(file)
    tables = list(map(engine.model.get_cpds, lexicographical_topological_sort(engine.model)))
    return [[drawn_query(engine, tables, n % 5) for n in range(20)] for _ in range(passes)]


random = Random(int(sys.argv[1]))
by_network = [drawn_sets(file, int(sys.argv[2])) for file in sys.argv[3:]]
print(json.dumps(list(zip(*by_network, strict=True))))
