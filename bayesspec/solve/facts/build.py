"""A spec's [facts] and a question's `assume`, read and checked."""

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, error, listing
from bayesspec.language import Message
from bayesspec.query.binder import Binder
from bayesspec.query.scope import Scope, variable
from bayesspec.query.tree import Var
from bayesspec.solve.facts.model import FactsModel, too_many_unknowns
from bayesspec.solve.facts.pieces import conflict
from bayesspec.solve.facts.reading import Fact, FactReader
from bayesspec.solve.facts.regions import Regions
from bayesspec.solve.kinds import Setup
from bayesspec.solve.model import BrokenModel, Model


def build(setup: Setup) -> Model:
    assert setup.spec.facts
    names = _event_names(setup.spec.facts.events)
    scope = Scope({name: variable(Var(name), (True, False)) for name in names})
    binder = Binder(scope, setup.spec.define, setup.params)
    texts: dict[KeyPath, str] = {
        **{("facts", "known", n): text for n, text in enumerate(setup.spec.facts.known)},
        **{(*setup.key, "assume", n): text for n, text in enumerate(setup.assumed)},
    }
    try:
        regions = Regions(names)
        model = FactsModel(binder, regions, _read(FactReader(binder, regions), texts))
        _check_satisfiable(model)
    except SpecError as failure:
        broken = BrokenModel(*failure.at(setup.key or ("facts", "known")).faults)
        broken.binder = binder
        raise broken from None
    return model


def _event_names(written: list[str]) -> list[str]:
    key = ("facts", "events")
    if not written:
        raise error("schema", Message("facts.no-events"), key)
    if len(written) > limits.EVENTS:
        raise limits.too_large(Message("query.events"), limits.EVENTS).at(key)
    names, faults = [name.strip() for name in written], Faults()
    for n, name in enumerate(names):
        if not name:
            faults.add(error("schema", Message("facts.unnamed-event"), (*key, n)))
        elif name in names[:n]:
            faults.add(error("schema", Message("facts.event-twice", name=name), (*key, n)))
    faults.raise_any()
    return names


def _read(reader: FactReader, texts: dict[KeyPath, str]) -> list[Fact]:
    # The work grows with the facts times the regions.
    most = limits.FACTS >> max(0, len(reader.regions.events) - 8)
    if len(texts) > most:
        raise limits.too_large(Message("facts.facts"), most)
    facts, faults = [], Faults()
    for key, text in texts.items():
        try:
            facts.append(reader.read(text, key))
        except SpecError as failure:
            faults.add(failure, key)
    faults.raise_any()
    return facts


def _check_satisfiable(model: FactsModel) -> None:
    if not model.pieces:
        facts = conflict(model.regions, model.facts)
        texts = [fact.text for fact in facts]
        message = Message("facts.inconsistent", texts=listing(texts, most=len(texts)))
        if len(texts) == 1:
            message = Message("facts.unsatisfiable", texts=texts[0])
        # The spec's own facts hold together, so a question's are to blame if any take part.
        first = next((fact for fact in facts if "assume" in fact.key), facts[0])
        raise error("inconsistent-facts", message, first.key, facts=texts)
    if not next(model.certain(), None):
        stated = (fact for fact in model.facts if any(c.independence for c in fact.claims))
        raise too_many_unknowns(next(stated).key)
