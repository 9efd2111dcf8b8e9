"""The table of named laws. A law with two usual sets of parameters has an entry for each."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from bayesspec.numbers.values import Real
from bayesspec.query.binder import Binder
from bayesspec.query.scope import Scope, Typed
from bayesspec.query.tree import Expr, Var, leaves, rewrite


class Family(NamedTuple):
    """Its formulas are in its parameters and the value x. Its words are `laws.NAME`.

    The `density` (or mass) holds from `low` to `high`. `fit` gives the parameters from the mean m,
    the variance v and the ends lo and hi. `general` is the same law as one of a family that is
    closed under sums, in which the first `adds` parameters add up and the rest must be shared.
    """

    name: str
    parameters: tuple[str, ...]
    density: str
    low: str
    high: str
    valid: str
    mean: str
    variance: str
    fit: tuple[str, ...] = ()
    general: tuple[str, ...] = ()
    # P(X > x), where a book has a formula for it.
    tail: str = ""
    # For a discrete law, a number within 1 of its likeliest values.
    mode: str = ""
    # And P(X = x) / P(X = x − 1), which shows where that is.
    ratio: str = ""
    whole: tuple[str, ...] = ()
    adds: int = 1
    # Books disagree about these, so a spec must name them.
    named: tuple[str, ...] = ()

    @property
    def discrete(self) -> bool:
        return bool(self.mode)


_CHANCE = "0 <= p <= 1"
_WAITING = "0 < p <= 1"
# Where a law is of several families, the earliest names it.
FAMILIES = (
    Family(
        *("Bernoulli", ("p",), "p^x * (1 - p)^(1 - x)", "0", "1", _CHANCE, "p", "p * (1 - p)"),
        fit=("m",),
        general=("Binomial", "1", "p"),
        mode="p",
        ratio="p / (1 - p)",
    ),
    Family(
        *("Binomial", ("n", "p"), "C(n, x) * p^x * (1 - p)^(n - x)", "0", "n"),
        *(f"n >= 0 and {_CHANCE}", "n * p", "n * p * (1 - p)"),
        fit=("hi", "m / hi"),
        general=("Binomial", "n", "p"),
        mode="(n + 1) * p",
        ratio="(n - x + 1) * p / (x * (1 - p))",
        whole=("n",),
    ),
    Family(
        "Hypergeometric",
        ("population", "successes", "draws"),
        "C(successes, x) * C(population - successes, draws - x) / C(population, draws)",
        *("max(0, draws + successes - population)", "min(draws, successes)"),
        "0 <= successes <= population and 0 <= draws <= population and population > 0",
        "draws * (successes / population)",
        "draws * (successes / population) * (1 - successes / population)"
        " * ((population - draws) / (population - 1))",
        mode="(draws + 1) * (successes + 1) / (population + 2)",
        ratio="(successes - x + 1) * (draws - x + 1) / (x * (population - successes - draws + x))",
        whole=("population", "successes", "draws"),
        named=("population", "successes", "draws"),
    ),
    Family(
        *("Geometric", ("p",), "(1 - p)^(x - 1) * p", "1", "inf", _WAITING),
        *("1 / p", "(1 - p) / p^2"),
        fit=("1 / m",),
        general=("NegativeBinomial", "1", "p"),
        tail="(1 - p)^x",
        mode="1",
        ratio="1 - p",
    ),
    Family(
        *("NegativeBinomial", ("r", "p"), "C(x - 1, r - 1) * p^r * (1 - p)^(x - r)", "r", "inf"),
        *(f"r >= 1 and {_WAITING}", "r / p", "r * (1 - p) / p^2"),
        fit=("lo", "lo / m"),
        general=("NegativeBinomial", "r", "p"),
        mode="1 + (r - 1) / p",
        ratio="(x - 1) * (1 - p) / (x - r)",
        whole=("r",),
    ),
    Family(
        *("Poisson", ("mean",), "mean^x / factorial(x) * exp(-mean)", "0", "inf", "mean >= 0"),
        *("mean", "mean"),
        fit=("m",),
        general=("Poisson", "mean"),
        mode="mean",
        ratio="mean / x",
    ),
    Family(
        *("DiscreteUniform", ("a", "b"), "1 / (b - a + 1)", "a", "b", "a <= b"),
        *("(a + b) / 2", "((b - a + 1)^2 - 1) / 12"),
        fit=("lo", "hi"),
        mode="a",
        ratio="1",
        whole=("a", "b"),
    ),
    Family(
        *("Uniform", ("a", "b"), "1 / (b - a)", "a", "b", "a < b"),
        *("(a + b) / 2", "(b - a)^2 / 12"),
        fit=("lo", "hi"),
    ),
    Family(
        *("Exponential", ("rate",), "rate * exp(-(rate * x))", "0", "inf", "rate > 0"),
        *("1 / rate", "1 / rate^2"),
        fit=("1 / m",),
        general=("Gamma", "1", "rate"),
        tail="exp(-(rate * x))",
        named=("rate",),
    ),
    Family(
        *("Exponential", ("mean",), "1 / mean * exp(-(x / mean))", "0", "inf", "mean > 0"),
        *("mean", "mean^2"),
        fit=("m",),
        general=("Gamma", "1", "1 / mean"),
        tail="exp(-(x / mean))",
        named=("mean",),
    ),
    Family(
        *("Normal", ("mean", "variance")),
        "1 / sqrt(2 * pi * variance) * exp(-((x - mean)^2 / (2 * variance)))",
        *("-inf", "inf", "variance > 0", "mean", "variance"),
        fit=("m", "v"),
        general=("Normal", "mean", "variance"),
        adds=2,
        named=("variance",),
    ),
    Family(
        *("Normal", ("mean", "sd"), "1 / (sd * sqrt(2 * pi)) * exp(-((x - mean)^2 / (2 * sd^2)))"),
        *("-inf", "inf", "sd > 0", "mean", "sd^2"),
        fit=("m", "sqrt(v)"),
        general=("Normal", "mean", "sd^2"),
        named=("sd",),
    ),
    Family(
        *("Beta", ("a", "b"), "Gamma(a + b) / (Gamma(a) * Gamma(b)) * x^(a - 1) * (1 - x)^(b - 1)"),
        *("0", "1", "a > 0 and b > 0", "a / (a + b)", "a * b / ((a + b)^2 * (a + b + 1))"),
        fit=("m * (m * (1 - m) / v - 1)", "(1 - m) * (m * (1 - m) / v - 1)"),
    ),
    Family(
        *("Gamma", ("shape", "rate")),
        "rate^shape / Gamma(shape) * x^(shape - 1) * exp(-(rate * x))",
        *("0", "inf", "shape > 0 and rate > 0", "shape / rate", "shape / rate^2"),
        fit=("m^2 / v", "m / v"),
        general=("Gamma", "shape", "rate"),
        named=("rate",),
    ),
    Family(
        *("Gamma", ("shape", "scale")),
        "1 / (Gamma(shape) * scale^shape) * x^(shape - 1) * exp(-(x / scale))",
        *("0", "inf", "shape > 0 and scale > 0", "shape * scale", "shape * scale^2"),
        fit=("m^2 / v", "v / m"),
        general=("Gamma", "shape", "1 / scale"),
        named=("scale",),
    ),
)
_ALIASES = {
    "Bernoulli": "Bern",
    "Binomial": "B Bin",
    "Hypergeometric": "H",
    "Geometric": "Ge Geom",
    "NegativeBinomial": "NB NegBin",
    "Poisson": "P π Pois",
    "Uniform": "U",
    "Exponential": "E Exp",
    "Normal": "N",
    "Beta": "Be",
    "Gamma": "Ga Γ",
}
# With a prior of the first family on the parameter t, an observation x of the second family adds
# these to the prior's two parameters. Its `general` parameters are u and c × t, or for a Poisson
# law just c × t. A normal prior is updated by its precision instead.
CONJUGATE = {
    ("Beta", "Binomial"): ("x", "u - x"),
    ("Beta", "NegativeBinomial"): ("u", "x - u"),
    ("Gamma", "Poisson"): ("x", "c"),
    ("Gamma", "Gamma"): ("u", "c * x"),
}


def family(name: str) -> Family:
    return next(each for each in FAMILIES if each.name == name)


def family_name(word: str) -> str | None:
    for name in (each.name for each in FAMILIES):
        if word.lower().replace("_", "") == name.lower() or word in _ALIASES.get(name, "").split():
            return name
    return None


@cache
def _template(text: str, names: tuple[str, ...]) -> Expr:
    scope = Scope({name: Typed(Var(name), "number", True) for name in names})
    return Binder(scope, {}, {}).bind_text(text).expr


def filled(text: str, values: Mapping[str, Expr]) -> Expr:
    """One of the table's formulas, with trees in the place of its names."""
    template = _template(text, tuple(values))
    return rewrite(template, lambda node: values[node.name] if type(node) is Var else None)


class Named(NamedTuple):
    family: Family
    arguments: tuple[Expr, ...]

    def formula(self, text: str, x: Expr = Var("x")) -> Expr:  # noqa: B008
        return filled(text, dict(zip(self.family.parameters, self.arguments, strict=True), x=x))

    def law(self, variable: Expr) -> "Law":
        own = self.family
        ends = [f"{own.low} <= x"] * (own.low != "-inf") + [f"x <= {own.high}"] * (
            own.high != "inf"
        )
        density, support = own.density, " and ".join(ends) or "true"
        return Law(
            (variable,),
            self.formula(density, variable),
            self.formula(support, variable),
            own.discrete,
            self,
            (self.formula(own.mean), self.formula(own.variance)),
        )

    def general(self) -> "Named | None":
        if not self.family.general:
            return None
        name, *arguments = self.family.general
        return Named(family(name), tuple(map(self.formula, arguments)))


class Law(NamedTuple):
    """The law of one variable or of several together, as trees in them and their parents.

    `moments` are the mean and variance, where they need no integral. `jumps` are the values
    that have a probability of their own, besides the density.
    """

    variables: tuple[Expr, ...]
    density: Expr
    support: Expr
    discrete: bool = False
    named: Named | None = None
    moments: Sequence[Expr] = ()
    jumps: tuple[tuple[Expr, Real], ...] = ()

    def mapped(self, change: Callable[[Expr], Expr]) -> "Law":
        named = self.named and Named(self.named.family, tuple(map(change, self.named.arguments)))
        return Law(
            tuple(map(change, self.variables)),
            change(self.density),
            change(self.support),
            self.discrete,
            named,
            tuple(map(change, self.moments)),
            tuple((change(value), p) for value, p in self.jumps),
        )

    def mentions(self) -> list[Expr]:
        """Its own variables, and what it depends on."""
        trees = self.named.arguments if self.named else (self.density, self.support, *self.moments)
        return [*self.variables, *(leaf for tree in trees for leaf in leaves(tree))]


def behind(mentioned: Iterable[Expr], laws: Sequence[Law]) -> list[Law]:
    """The laws of these variables and of all that they depend on, parents first."""
    needed, found = set(mentioned), []
    for law in reversed(laws):
        if not needed.isdisjoint(law.variables):
            found.append(law)
            needed.update(law.mentions())
    return found[::-1]
