"""A parameter that changes what a sheet says, and not what its key says."""

from bayesspec.check.text_checks import texts
from bayesspec.core.errors import Faults, SpecError, error
from bayesspec.language import Message
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.numbers import TrackedParams
from bayesspec.spec.parameter_space import inputs, varies, words
from bayesspec.spec.placeholders import fill


def check_unused(problem: BuiltProblem, faults: Faults) -> None:
    """Call it on a problem just built: `expect` and `require` also read parameters."""
    spec, shown = problem.spec, TrackedParams(problem.params)
    for _, text in texts(spec):
        fill(text, shown)
    supposed = {name for question in spec.question for name in question.suppose}
    unused = {
        name
        for name in inputs(shown.read, spec) - inputs(problem.params.read, spec)
        if (varies(spec.params[name]) or name in supposed) and not spec.params[name].text_only
    }
    for question in (each for each in spec.question if each.ask.strip()):
        if not unused:
            return
        try:
            asked = problem.supposing(question.suppose, question.assume)
            asked.bind(question.ask)
        except SpecError:
            return  # The question reports that itself.
        read = inputs(asked.params.read, spec)
        behind = (
            word for name in read for word in words(question.suppose.get(name, 0), spec.params)
        )
        unused -= read | inputs(behind, spec)
    for name in sorted(unused) if spec.question else ():
        faults.add(error("schema", Message("spec.unused-parameter", name=name), ("params", name)))
