"""From a `[chain]` or a `[process]` to a model."""

from itertools import islice

from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.solve.kinds import Setup
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.model import ProcessModel
from bayesspec.solve.process.moves import MoveProcess

# So many states are checked whether or not a question reaches them.
_CHECKED_STATES = 300


def build(setup: Setup) -> ProcessModel:
    spec = setup.spec
    if len(spec.chain) + bool(spec.process) > 1:
        raise error("schema", Message("process.only-one"), ("chain", list(spec.chain)[-1]))
    if spec.chain:
        return ProcessModel(MarkovChain(setup))
    model = ProcessModel(MoveProcess(setup))
    try:
        for _ in islice(model.space.reachable(model.roots()), _CHECKED_STATES):
            pass
    except SpecError as failure:
        # An urn that is drawn from a few times need not say what happens once it is empty.
        if failure.faults[0].code != "too-large" and not failure.faults[0].details.get(
            "is_undefined"
        ):
            raise failure.at(("process",)) from None
    return model
