"""What is wrong with a problem that is flawed on purpose."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from bayesspec.core.errors import Fault
from bayesspec.document.maths import Digits
from bayesspec.document.nodes import Block, Equation, Paragraph, Section
from bayesspec.document.numerals import Numeral, numeral
from bayesspec.document.phrases import Phrases
from bayesspec.document.symbols import label, name, separated
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.spelling import label_text
from bayesspec.query.tree import Const
from bayesspec.spec.loader import Source


def explain_flaw(fault: Fault, source: Source, telling: Telling) -> Section:
    """Each code has a message `flaws.CODE`, and a fuller one `flaws.CODE-in` for its details."""
    details: Mapping[str, Any] = fault.details
    blocks: list[Block]
    say = telling.say
    if "terms" in details:
        blocks = _not_a_partition(details["terms"], details["total"], fault, say)
    elif "no_value" in details:
        from bayesspec.handout.unknowns.flaw import why_none_is_left

        blocks = why_none_is_left(source, telling)
    elif "flaw" in details:
        blanks = {key: str(text) for key, text in details.items() if key != "flaw"}
        blocks = [Paragraph(say(details["flaw"], **blanks))]
    elif "number" in details and isinstance(details["number"].value, int | Fraction):
        blocks = [
            Paragraph(say("flaws.bad-probability-in", number=_shown(details["number"]).maths))
        ]
    elif "area" in details:
        blocks = [Paragraph(say("laws.flaw-area", area=details["area"]))]
    elif "at" in details:
        blocks = [Paragraph(say("laws.flaw-negative", at=details["at"]))]
    elif "facts" in details:
        from bayesspec.handout import inconsistent_facts

        facts = inconsistent_facts.listed(details["facts"], source, telling)
        blocks = [
            *telling.introduced([Paragraph(say("flaws.inconsistent-facts-in")), facts]),
            *inconsistent_facts.why(details["facts"], source, telling),
        ]
    elif fault.code == "unseen-value" and details.get("variable"):
        blocks = [Paragraph(say("flaws.unseen-value-in", **_texts(details, "variable", "value")))]
    elif fault.code == "zero-variance" and "feature" in details:
        blocks = [Paragraph(say("flaws.zero-variance-in", **_texts(details, "feature", "group")))]
    elif fault.code == "missing-row" and "variable" in details:
        rows = say.series(
            (label(", ".join(map(label_text, row))) for row in details["rows"][:8]), "or"
        )
        blocks = [
            Paragraph(say("flaws.missing-row-in", variable=label(details["variable"]), rows=rows))
        ]
    else:
        blocks = [Paragraph(say(f"flaws.{fault.code}"))]
    return Section("mistake", say("flaws.title"), tuple(blocks))


def _texts(details: Mapping[str, Any], *keys: str) -> dict[str, str]:
    return {key: label(label_text(details[key])) for key in keys}


def _shown(number: Const) -> Numeral:
    assert isinstance(number.value, int | Fraction)
    return numeral(number.value, True, number.written)


def _not_a_partition(
    terms: Mapping[Any, Const], total: Fraction, fault: Fault, say: Phrases
) -> list[Block]:
    states = say.series(name(label_text(state)) for state in terms)
    forms = dict.fromkeys([numeral(total, decimal=True), numeral(total)])
    links = [(form.relation, form.maths) for form in forms]
    excess = "over" if total > 1 else "under"
    return [
        Paragraph(say("flaws.must-sum", states=states, variable=label(str(fault.key[1])))),
        Equation(
            separated((_shown(term).maths for term in terms.values()), "+"),
            (*links, (">" if total > 1 else "<", Digits("1"))),
        ),
        Paragraph(say(f"flaws.{excess}")),
    ]
