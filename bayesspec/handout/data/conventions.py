"""What a student must be told, besides the table, to build the same classifier."""

from bayesspec.datasets.columns import Column
from bayesspec.document import maths as m
from bayesspec.document.nodes import Text
from bayesspec.document.symbols import call, name
from bayesspec.handout.data.formulas import ALPHA
from bayesspec.handout.narration.notation import Notation
from bayesspec.query.tree import Const
from bayesspec.solve.data.estimates import Estimates
from bayesspec.solve.data.settings import Settings, Smoothing

_MOST_NAMES = 8


def having(estimates: Estimates, *roles: str) -> list[Column]:
    """The table's own columns with these roles."""
    return [c for c in estimates.table.columns.values() if c.role in roles and c.position >= 0]


def features(estimates: Estimates, notation: Notation, words: str | None) -> list[Text]:
    say = notation.say
    sentences = [say("data.classify", target=name(estimates.target.name))]
    for role in ("gaussian", "multinomial", "bernoulli", "word_counts"):
        if names := [name(column.name) for column in having(estimates, role)]:
            if len(names) > _MOST_NAMES and len(having(estimates, "", "categorical")) == 0:
                names[3:-1] = [m.Sign("…")]
            sentences.append(say(f"data.{role}-model", n=len(names), names=say.series(names)))
    return sentences + ([say(f"data.words-{words}")] if words in ("letters", "chinese") else [])


def declared_values(estimates: Estimates, notation: Notation) -> list[Text]:
    """Smoothing needs the number of possible values, which the table may not show."""
    say = notation.say
    return [
        say("data.possible", column=name(c.name), values=say.series(map(notation.state, c.states)))
        for c in having(estimates, "", "categorical", "class")
        if c.is_declared
    ]


def _set_to(letter: m.Maths, number: Const, notation: Notation) -> m.Maths:
    return m.row(letter, m.Sign("="), notation(number))


def smoothing(chosen: Smoothing, notation: Notation) -> Text:
    say = notation.say
    if not chosen:
        return say("data.unsmoothed")
    if not chosen.is_m:
        key = "data.laplace" if chosen.size.value == 1 else "data.smoothed"
        return say(key, alpha=_set_to(ALPHA, chosen.size, notation))
    size = _set_to(m.Letter("m"), chosen.size, notation)
    if chosen.p is None:
        return say("data.m-uniform", m=size, p=m.Letter("p"))
    return say("data.m-estimate", m=size, p=_set_to(m.Letter("p"), chosen.p, notation))


def given_priors(settings: Settings, notation: Notation) -> Text:
    assert not isinstance(settings.prior, str)
    priors = (
        _set_to(call(m.Letter("P"), notation.state(group)), p, notation)
        for group, p in settings.prior.items()
    )
    return notation.say("data.prior-given", priors=notation.say.series(priors))


def estimate(kind: str, chosen: Smoothing, notation: Notation) -> Text:
    """How the counts give a probability of this kind, and what smoothing adds to them."""
    say = notation.say
    plain = say(f"data.{kind}-why")
    if not chosen:
        return plain
    if chosen.is_m:
        added = say("data.m-adds", mp=m.row(m.Letter("m"), m.Letter("p")), m=m.Letter("m"))
    else:
        added = say(f"data.{kind}-adds", alpha=notation(chosen.size))
    return say.sentences([plain, added])
