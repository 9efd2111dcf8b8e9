"""Three causes and one effect in pyAgrum."""

import pyagrum as gum


def answers(priors, rates):
    """P(effect), P(first cause | effect) and P(second cause | no effect), from hundredths."""
    network = gum.BayesNet()
    cause, effect = network.add("cause", 3), network.add("effect", 2)
    network.addArc(cause, effect)
    network.cpt(cause).fillWith([prior / 100 for prior in priors])
    network.cpt(effect).fillWith([p / 100 for rate in rates for p in (rate, 100 - rate)])
    engine = gum.LazyPropagation(network)
    found = [engine.posterior(effect).tolist()[0]]
    for state in (0, 1):
        engine.setEvidence({effect: state})
        found.append(engine.posterior(cause).tolist()[state])
    return found
