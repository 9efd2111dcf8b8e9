import pytest

import bayesspec
from bayesspec.check.verdicts import base_problem, check_source
from bayesspec.formats import html, text
from bayesspec.handout.handout import Handout
from bayesspec.solve.steps.step import in_order
from bayesspec.spec.loader import loads
from tests.oracle import RandomProblem


@pytest.mark.parametrize("repeats", [False, True], ids=["tables", "draws"])
@pytest.mark.parametrize("seed", range(40))
def test_answers_agree_with_listing_every_outcome(seed, repeats):
    case = RandomProblem(seed, repeats)
    problem = bayesspec.loads(case.spec)
    for _ in range(8):
        query, expected = case.query()
        assert problem.ask(query) == (bayesspec.UNDEFINED if expected is None else expected), query


@pytest.mark.parametrize("seed", range(200, 215))
def test_seeking_one_pattern_agrees_too(seed, monkeypatch):
    monkeypatch.setattr("bayesspec.solve.chance.relations._LISTED_PATTERNS", 0)
    case = RandomProblem(seed, repeats=True)
    problem = bayesspec.loads(case.spec)
    for query, expected in (case.query() for _ in range(25)):
        if "pattern" in query:
            value = problem.ask(query)
            assert value == (bayesspec.UNDEFINED if expected is None else expected), query


@pytest.mark.parametrize("repeats", [False, True], ids=["tables", "draws"])
@pytest.mark.parametrize("seed", range(100, 125))
def test_every_step_has_the_value_of_what_it_claims_to_find(seed, repeats, tmp_path):
    case = RandomProblem(seed, repeats)
    source = loads(case.spec, tmp_path / "random.bayes.toml")
    problem = base_problem(source)
    for _ in range(4):
        query, _ = case.query()
        for step in in_order(problem.explain(problem.bind(query).expr).result):
            assert step.value == problem.answer(step.subject), (query, step.rule)
        document = Handout(check_source(source.asking(query)), ["en", "zh"][seed % 2]).document()
        assert ["Answer", "答案"][seed % 2] in text.render(document)
        assert "<math" in html.page(document)
