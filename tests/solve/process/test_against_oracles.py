"""Bounded questions against every path; unbounded ones against NumPy and a simulation."""

import random
from statistics import fmean, pstdev

import numpy as np
import pytest

import bayesspec
from bayesspec.check.verdicts import check_source
from bayesspec.formats import html
from bayesspec.handout.handout import Handout
from bayesspec.numbers.values import INFINITE, UNDEFINED, UNDETERMINED, Tie
from bayesspec.spec.loader import loads
from tests.samples import question
from tests.solve.process.problems import RandomWalk

FAR = 2**12 * 60


@pytest.mark.parametrize("seed", range(50))
def test_bounded_questions_agree_with_listing_every_path(seed):
    case = RandomWalk(seed)
    problem, paths = bayesspec.loads(case.spec), list(case.paths())
    for _ in range(8):
        query, expected = case.bounded(paths)
        value = problem.ask(query)
        if isinstance(expected, set):
            value = set(value.states) if isinstance(value, Tie) else {value}
        assert value == (UNDEFINED if expected is None else expected), query


def unbounded(case):
    """Queries with no last index, and their answers from floating-point matrices."""
    states, rows, start = case.matrix()
    matrix, start = np.array(rows, float), np.array(start, float)
    values = np.array([x for *_, x in states])
    a, b = case.random.sample(case.states, 2)
    stopped = np.isin(values, list(case.stops))

    def absorbed(ends):
        """From each state, where the chain is in the end if these states hold it."""
        return np.linalg.matrix_power(np.where(ends[:, None], np.eye(len(ends)), matrix), FAR)

    def visits(ends):
        """The fundamental matrix of the states that are sure to reach the ends."""
        live = ~ends & (absorbed(ends) @ ends > 1e-9)
        return np.linalg.inv(np.eye(len(ends)) - matrix * np.outer(live, live)) * live

    def wait(name, ends):
        is_sure = start @ absorbed(ends) @ ends > 1 - 1e-9
        means = visits(ends).sum(axis=1)
        yield f"P({name} = inf)", 1 - start @ absorbed(ends) @ ends
        yield f"E({name})", start @ means if is_sure else INFINITE
        square = start @ (2 * visits(ends) @ means - means)
        yield f"E({name}^2)", square if is_sure else INFINITE

    yield from wait(f"time(x = {a})", values == a)
    both = np.isin(values, [a, b])
    yield f"P(time(x = {a}) < time(x = {b}))", start @ absorbed(both) @ (values == a)
    far = start @ np.linalg.matrix_power(matrix, FAR)
    phases = [far @ np.linalg.matrix_power(matrix, n) @ (values == a) for n in range(60)]
    yield f"P(x[inf] = {a})", phases[0] if np.ptp(phases) < 1e-9 else UNDEFINED
    if case.stops:
        yield from wait("steps", stopped)
        goal = values == (end := min(case.stops))
        reaches = absorbed(stopped) @ goal
        yield f"P(x = {end})", start @ reaches
        mean = start @ visits(stopped) @ reaches / max(start @ reaches, 1e-99)
        yield f"E(steps | x = {end})", mean if start @ reaches > 1e-9 else UNDEFINED
        if start @ absorbed(stopped) @ stopped > 1 - 1e-9:
            times = start @ visits(stopped) + start @ absorbed(stopped)
            yield f"E(visits(x = {a}))", times @ (values == a)
    if case.is_chain:
        equations = np.vstack([matrix.T - np.eye(len(values)), np.ones(len(values))])
        shares, _, rank, _ = np.linalg.lstsq(equations, [0] * len(values) + [1], rcond=1e-9)
        is_single = rank == len(values)
        yield f"stationary(x = {a})", shares @ (values == a) if is_single else UNDETERMINED


@pytest.mark.parametrize("seed", range(100, 160))
def test_unbounded_questions_agree_with_matrices(seed):
    case = RandomWalk(seed)
    problem = bayesspec.loads(case.spec)
    for query, expected in unbounded(case):
        value = problem.ask(query)
        if isinstance(expected, float):
            assert float(value) == pytest.approx(expected, rel=1e-7, abs=1e-7), query
        else:
            assert value is expected, query


STOPPING = [case for case in map(RandomWalk, range(200, 230)) if case.stops][:12]


@pytest.mark.parametrize("case", STOPPING)
def test_unbounded_questions_agree_with_a_simulation(case):
    problem, rng, a = bayesspec.loads(case.spec), random.Random(0), case.states[-1]
    paths = [case.simulated(rng, 150) for _ in range(500)]
    ended = [xs for xs in paths if xs[-1] in case.stops]
    samples = {"P(steps < inf)": [xs[-1] in case.stops for xs in paths]}
    if len(ended) > 100:
        samples |= {
            "E(steps * x | steps < inf)": [(len(xs) - 1) * xs[-1] for xs in ended],
            "P(mod(steps, 2) = 1 | steps < inf)": [len(xs) % 2 == 0 for xs in ended],
            f"P(visits(x = {a}) = 1 | steps < inf)": [xs.count(a) == 1 for xs in ended],
            f"E(visits(x = {a}) * steps | steps < inf)": [
                xs.count(a) * (len(xs) - 1) for xs in ended
            ],
        }
    for query, sample in samples.items():
        error = 4.5 * pstdev(map(int, sample)) / len(sample) ** 0.5 + 0.02
        assert float(problem.ask(query)) == pytest.approx(fmean(sample), abs=error), query


@pytest.mark.parametrize("seed", range(300, 324))
def test_every_question_has_a_working_that_the_solver_agrees_with(seed, tmp_path):
    case = RandomWalk(seed)
    paths = list(case.paths())
    queries = [case.bounded(paths)[0] for _ in range(4)]
    queries += case.random.sample([query for query, _ in unbounded(case)], 4)
    source = loads(case.spec + "".join(map(question, queries)), tmp_path / "random.bayes.toml")
    handout = Handout(check_source(source), ["en", "zh"][seed % 2], extent="brief")
    assert html.page(handout.document()).count("<math") > len(queries)
