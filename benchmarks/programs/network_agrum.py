"""Network queries in pyAgrum, at its fastest: one engine for them all, with one target each."""

import pyagrum as gum
from network_job import work


def load(file):
    network = gum.loadBN(file)
    return network, gum.LazyPropagation(network)


def ask(loaded, query):
    (network, engine), (name, state) = loaded, query["target"]
    engine.setEvidence(query["evidence"])
    engine.setTargets({name})
    return engine.posterior(name).tolist()[network.variable(name).index(state)]


work(load, ask)
