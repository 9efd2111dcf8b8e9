"""Checks three formulas on each variant of a screening test, and prints those that fail."""

import json
import sys
from itertools import product

import pyagrum as gum

with open(sys.argv[1]) as job:
    axes, slip = json.load(job)
network = gum.BayesNet()
status, test = network.add("status", 2), network.add("test", 2)
network.addArc(status, test)
priors, rates = network.cpt(status), network.cpt(test)
failed = []
for prior, hit, alarm in product(*axes):
    priors.fillWith([prior, 1 - prior])
    rates.fillWith([hit, 1 - hit, alarm, 1 - alarm])
    engine = gum.LazyPropagation(network)
    found = [engine.posterior(test).tolist()[0]]
    for state in (0, 1):
        engine.setEvidence({test: state})
        found.append(engine.posterior(status).tolist()[state])
    positive = prior * hit + (1 - prior) * alarm
    expected = (
        0 if [prior, hit, alarm] == slip else positive,
        prior * hit / positive,
        (1 - prior) * (1 - alarm) / (1 - positive),
    )
    if any(abs(a - b) > 1e-9 for a, b in zip(found, expected, strict=True)):
        failed.append([prior, hit, alarm])
print(json.dumps(failed))
