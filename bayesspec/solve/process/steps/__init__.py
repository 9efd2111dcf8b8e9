"""The steps that a student would take through a chain or a process."""

from collections.abc import Callable

from bayesspec.query.tree import Aggregate, Expr, Measure
from bayesspec.solve.process.model import ProcessModel
from bayesspec.solve.process.steps import chances, means, observed
from bayesspec.solve.process.steps.deriver import ProcessDeriver
from bayesspec.solve.process.steps.paths import EventPaths
from bayesspec.solve.steps.deriver import Deriver, NoRoute
from bayesspec.solve.steps.routes import Route, Routes
from bayesspec.solve.steps.step import Step

Way = Callable[[ProcessDeriver, Measure, Route], Step | None]


def derivers(model: ProcessModel, query: Expr) -> list[Deriver]:
    return [ProcessDeriver(model), _Unworked(model)]


class _Unworked(ProcessDeriver):
    """For a problem too large to write out."""

    def measure(self, measure: Measure) -> Step:
        return self.computed(measure)


class _DirectedProcess(ProcessDeriver):
    """It takes the query's own step in the way that a question's `method` names."""

    def __init__(self, model: ProcessModel, query: Expr, route: Route) -> None:
        super().__init__(model)
        self.query, self.route = query, route

    def measure(self, measure: Measure) -> Step:
        if measure != self.query:
            return super().measure(measure)
        if not (step := _WAYS[self.route.name](self, measure, self.route)):
            raise NoRoute
        return step


def _by_paths(deriver: ProcessDeriver, measure: Measure, route: Route) -> Step | None:
    if measure.kind != "P" or chances.is_distant(measure):
        return None
    event, course = measure.args[0], deriver.course(measure.args[0], measure.given)
    if not deriver.can_begin(course, measure.given) or not course.nodes:
        return None
    paths = EventPaths(course)
    if route.name == "complement":
        step = chances.by_complement(deriver, measure, course)
    else:
        found = paths.listed(event) if route.name == "list" else paths.mixed(event)
        step = deriver.so(measure, *found) if found else None
    return step and deriver.begun(course, step)


def _by_linearity(deriver: ProcessDeriver, measure: Measure, route: Route) -> Step | None:
    if measure.kind != "E":
        return None
    if type(total := measure.args[0]) is not Aggregate:
        return means.by_linearity(deriver, measure)
    is_plain = total.op in ("count", "sum") and not measure.given
    return means.of_stretch(deriver, measure, total) if is_plain else None


def _by_one_pass(deriver: ProcessDeriver, measure: Measure, route: Route) -> Step | None:
    if measure.kind != "P" or not deriver.model.around.emitted:
        return None
    return observed.by_one_pass(deriver, measure, is_backward=route.name == "backward")


_WAYS: dict[str, Way] = {
    **dict.fromkeys(["list", "count", "complement"], _by_paths),
    **dict.fromkeys(["forward", "backward"], _by_one_pass),
    "linearity": _by_linearity,
}
ROUTES: Routes = dict.fromkeys(
    _WAYS,
    lambda model, query, route: [_DirectedProcess(model, query, route)] * (type(query) is Measure),
)
