"""The numbers that a student needs from each variable of a chance model."""

from collections.abc import Iterator, Sequence

from bayesspec.handout.chance.givens import model_of, parent_names
from bayesspec.handout.narration.narrator import Given, Narrator
from bayesspec.handout.statement import numbers_in
from bayesspec.numbers.values import is_number, label
from bayesspec.query.tree import Expr, names_in
from bayesspec.solve.chance.steps.exhibits import SHOWN_WHOLE
from bayesspec.spec.parameter_space import words


def stated(narrator: Narrator, asked: Sequence[Expr]) -> Iterator[Given]:
    spec, params = narrator.problem.spec, narrator.problem.params
    variables = model_of(narrator).variables
    needed = names_in(*asked)
    for word in reversed(variables):
        needed.update(parent_names(variables[word]) if word in needed else ())
    for word, v in variables.items():
        if len(variables) > SHOWN_WHOLE and needed and word not in needed:
            continue
        if v.form == "network":
            yield Given(frozenset([word]), uses=v.parents)
            continue
        section = getattr(spec, str(v.key[0]))[v.key[1]]
        contents = getattr(section, "contents" if v.key[-1] == "from" else str(v.key[-1]))
        sizes = [getattr(section, key, None) for key in ("repeat", "take", "copies")]
        numbers, named = numbers_in([size for size in sizes if size != 1], params)
        more, others = numbers_in([contents], params, len(v.joint.of if v.joint else v.given))
        formula = map(label, words(v.formula, [*params, *v.given]))
        numbers |= more | set(filter(is_number, formula))
        yield Given(frozenset([word]), numbers, named | others, v.parents)
