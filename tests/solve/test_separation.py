"""d-separation, against NetworkX and against the numbers."""

import random
from itertools import combinations

import networkx as nx
import pytest

from tests.solve.data.problems import ask, refusal, written


def graph(*edges, more=""):
    return written(f"[graph]\nedges = {list(edges)}\n{more}")


def random_case(seed):
    rng = random.Random(seed)
    names = rng.sample("abcdefghijkl", rng.randint(3, 12))
    density = rng.uniform(1, 3.5) / len(names)
    edges = [pair for pair in combinations(names, 2) if rng.random() < density]
    problem = graph(*map(" -> ".join, edges), more=f"nodes = {names}")
    theirs = nx.DiGraph(edges)
    theirs.add_nodes_from(names)
    for _ in range(6):
        rng.shuffle(names)
        first = rng.choice([1, 1, 2]) if len(names) > 3 else 1
        left, right, known = names[:first], [names[first]], names[first + 1 :][: rng.randint(0, 4)]
        given = f" | {', '.join(known)}" if known else ""
        query = f"separated([{', '.join(left)}], {right[0]}{given})"
        yield problem, query, nx.is_d_separator(theirs, {*left}, {*right}, {*known})


@pytest.mark.parametrize("seed", range(40))
def test_separation_agrees_with_networkx(seed):
    for problem, query, expected in random_case(seed):
        assert ask(problem, query) is expected


TABLES = """
group.ill.p = 0.1
group.old.p = 0.3
define.either = "ill or old"
table.test = { given = "ill", p = { true = 0.9, false = 0.2 }, repeat = 2 }
table.tired = { given = "either", p = { true = 0.7, false = 0.1 } }
draw.ball = { from = { red = 2, blue = 2 }, take = 3 }
"""


@pytest.mark.parametrize(
    "sides, expected",
    [
        ("ill, old", True),
        ("ill, old | tired", False),
        ("ill, old | either", False),
        ("ill, tired | either", True),
        ("test[1], test[2]", False),
        ("test[1], test[2] | ill", True),
        ("test[1], tired | not ill", True),
        ("ball[1] = red, ball[3] = red | ball[2] = red", False),
        ("ball[1] = red, test[2]", True),
    ],
)
def test_in_a_model_of_tables_it_matches_independence(sides, expected):
    problem = written(TABLES)
    assert ask(problem, f"separated({sides})") is expected
    assert ask(problem, f"independent({sides})") is expected


def test_a_repeated_variable_is_all_its_copies():
    problem = written(TABLES)
    assert ask(problem, "separated(test, old | ill, tired)") is True
    assert ask(problem, "separated(test, old | tired)") is False
    assert ask(problem, "separated(test, ball[1])") is True
    assert ask(problem, "separated(test, test[1] | ill)") is False


def test_the_class_separates_the_features_of_naive_bayes():
    problem = written(
        'data = { columns = ["a", "b", "y"], rows = [["p", "q", "r"]] }\nnaive_bayes.class = "y"'
    )
    assert [ask(problem, f"separated(a, b{given})") for given in ("", " | y")] == [False, True]


@pytest.mark.parametrize(
    "edges", [["a -> c", "b->c"], ["a → c ← b"], ["a，b --> c"], ["c <- a, b"]]
)
def test_edges_as_people_type_them(edges):
    problem = graph(*edges)
    assert [ask(problem, f"separated(a, b{given})") for given in ("", " | c")] == [True, False]


@pytest.mark.parametrize(
    "edges, code",
    [
        (["a -> b", "a - c"], "schema"),
        (["a -> b", "a <-> c"], "schema"),
        (["a -> b", "a ->"], "schema"),
        (["a -> b", "b -> b"], "cycle"),
        (["a -> b", "b -> c -> a"], "cycle"),
    ],
)
def test_a_bad_edge_is_refused_at_its_place(edges, code):
    fault = refusal(graph, *edges)
    assert (fault.code, fault.key) == (code, ("graph", "edges", 1))


@pytest.mark.parametrize(
    "query",
    [
        "P(a)",
        "independent(a, b)",
        "separated(a, a)",
        "separated(a, b | b)",
        "separated(a or b, c)",
        "separated([], c)",
    ],
)
def test_a_graph_answers_nothing_else(query):
    assert refusal(ask, graph("a -> b -> c"), query).code == "bad-query"


def test_a_long_chain_takes_no_recursion():
    problem = graph(*(f"n{n} -> n{n + 1}" for n in range(3000)))
    assert ask(problem, "separated(n0, n3000 | n1500)") is True
