"""Seeded mutations of real input."""

import re

from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.measures import MEASURES

SIGNS = [*"()[]{}\"'`,.|=<>+-*/^%!~#;:\\\n \t“”，（）¬∪字\u0304\0", "'''", '"""', "..", "/*", "//"]
WORDS = ["not ", " in ", " and ", " or ", "^c", "P(", "E(", "dist(", "count(", "if(", "argmax("]
VALUES = ["0", "1", "-1", "2.5", "1e-400", "nan", "true", '""', '"rest"', "[]", "{}", "[[]]"]
VALUES += ['"1/0"', '"sqrt(2)"', "{ a = {} }", "{ a = [1] }", "[{}]", "2024-01-31", '"1..3"']
PIECE = re.compile(r'"[^"\n]*"|[\w.]+|\s+|.')
VALUE = re.compile(r'(?<== )(?:"[^"\n]*"|[\w.]+|\[[^][\n]*\]|\{[^{}\n]*\})')


def mutated(text, rng):
    """With a slip of the fingers, which seldom gets past the parsers."""
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        kind = rng.randrange(6)
        if kind == 0 and (values := list(VALUE.finditer(text))):
            start, end = rng.choice(values).span()
            text = text[:start] + rng.choice([*VALUES, rng.choice(values)[0]]) + text[end:]
            continue
        pieces = {1: text.splitlines(keepends=True), 2: list(text)}.get(kind) or PIECE.findall(text)
        at, other = rng.randrange(len(pieces) + 1), rng.choice(pieces or [""])
        new = rng.choice([other, other, "", rng.choice(SIGNS), rng.choice(WORDS + VALUES)])
        pieces[at : at + rng.randrange(2)] = [new]
        text = "".join(pieces)
    return text


FORMULA_KEYS = "ask|law[^=]*|density|cdf|pmf|where|weight|until|when|set|p|known|assume"
FORMULA = re.compile(rf'(?m)^(?:{FORMULA_KEYS}) = [^"\n]*"([^"\n]+)"')
NUMBERS = ["0", "1", "-1", "2", "7", "1/2", "inf", "-inf", "pi", "sqrt(2)", "1/0", "steps"]
CALLS = [name for name in (*FUNCTIONS, *MEASURES) if name.isidentifier()]
LAWS = ["Poisson", "Geometric", "Bernoulli", "Binomial", "Uniform", "Beta", "DiscreteUniform"]
OPERATORS = ["=", "<", ">=", "!=", "+", "-", "*", "/", "^", "and", "or", "|", ","]
MEASURED = ["E", "Var", "dist", "argmax", "median", "P", "SD"]
TERM = re.compile(r"\w+(?:\.\w+)?(?:\[[^]]*\])?(?![\w(])")


def reworded(text, rng):
    """With a formula that says something else, and so often reaches a solver and a handout."""
    formulas = list(FORMULA.finditer(text))
    terms = [term for formula in formulas for term in TERM.findall(formula[1])] or ["1"]
    for _ in range(rng.choice([1, 1, 2]) if formulas else 0):
        found = rng.choice(list(FORMULA.finditer(text)))
        a, b, sign = rng.choice(terms), rng.choice(terms + NUMBERS), rng.choice(OPERATORS)
        pattern, new = rng.choice(
            [
                (r"\d+(\.\d+)?", rng.choice(NUMBERS)),
                (TERM, b),
                (TERM, rf"(\g<0> {sign} {b})"),
                (TERM, rf"{rng.choice(CALLS)}(\g<0>)"),
                (r"\w+(?=\()", rng.choice(LAWS if found[0].startswith("law") else CALLS)),
                (r"[-=<>+*/|,]+|and|or", sign),
                (r"\)$", f" | {a} {rng.choice('=<>')} {b})"),
                (r"^\w+\(.*", f"{rng.choice(MEASURED)}({a} {sign} {b})"),
                (r"^\w+\(.*", f"{rng.choice(MEASURED)}({a})"),
                (r"^\w+\(.*", f"{rng.choice(CALLS)}({a}, {b})"),
            ]
        )
        if places := list(re.finditer(pattern, found[1])):
            place, start = rng.choice(places), found.start(1)
            text = text[: start + place.start()] + place.expand(new) + text[start + place.end() :]
    return text


def one_question(text, rng):
    """The spec with one of its questions, and no answer that could keep it from being printed."""
    model, *questions = re.split(r"(?m)^(?=\[\[question\]\])", text)
    kept = model + rng.choice(questions or [""])
    return re.sub(r"(?ms)^(expect|wrong|tolerance) = (\[\n.*?^\]|[^\n]*)$", "", kept)
