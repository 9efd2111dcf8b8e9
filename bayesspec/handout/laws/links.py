"""The links of a chain of equalities: which to keep, and how to tidy their numbers."""

from collections.abc import Iterable
from fractions import Fraction
from functools import partial

from bayesspec.document import plain_maths
from bayesspec.document.maths import Maths
from bayesspec.handout.laws.algebra import is_short
from bayesspec.numbers.closed.atoms import estimate
from bayesspec.numbers.closed.forms import ClosedForm, letters_of
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import Exact, is_number
from bayesspec.query.tree import Const, Expr, Op, children, op, rewrite, walk
from bayesspec.solve.laws import formulas
from bayesspec.solve.laws.spelling import tree_of

Link = tuple[str, Maths]
LONGEST_SUBSTITUTION, _MUCH_LONGER = 70, 2
_PLACES_OF_A_SCORE = range(4, 16)


def _is_arithmetic(tree: Expr) -> bool:
    return all(type(node) in (Op, Const) and str(node[0])[0] != "#" for node in walk(tree))


def with_rounded_scores(link: Expr, digits: int) -> Expr | None:
    """Each z in Φ(z), and each Φ⁻¹(p), as a decimal just long enough for the result's digits."""

    def rounded(places: int, node: Expr) -> Expr | None:
        if type(node) is not Op or node.op not in ("Phi", "invPhi"):
            return None
        z = formulas.form_of(node.args[0] if node.op == "Phi" else node)
        if z == (short := Fraction(decimal := round(estimate(z, 30), places))):
            return None
        shown = Const(short, str(decimal))
        return op("Phi", shown) if node.op == "Phi" else shown

    link = children(link)[1] if link[0] == "#related" else link
    if not _is_arithmetic(link) or all(node[0] not in ("Phi", "invPhi") for node in walk(link)):
        return None
    if not is_number(value := formulas.value_of(link)) or letters_of(value):
        return None
    for places in _PLACES_OF_A_SCORE:
        if (changed := rewrite(link, partial(rounded, places))) == link:
            break
        if significant(formulas.form_of(changed), digits) == significant(value, digits):
            return changed
    return None


def characters(link: Link) -> list[str]:
    """Two links that have the same differ only in the order of their terms."""
    return sorted(plain_maths.formula(link[1]))


def is_neater(worked: Expr, closed: Expr, value: ClosedForm) -> bool:
    """Whether the working ends in a better form than that with brackets and roots cleared."""
    nodes, others = list(walk(worked)), list(walk(closed))
    if not _is_arithmetic(worked) or len(nodes) > LONGEST_SUBSTITUTION:
        return False
    if not any(atom.kind in ("Phi", "invPhi") for atom in value.atoms):
        return is_short(value) and len(nodes) + _MUCH_LONGER < len(others)
    numbers = [n.value for n in others if type(n) is Const and isinstance(n.value, Exact)]
    has_root = any(node[0] == "sqrt" for node in others)
    return has_root or any(n.denominator > 200 or (n > 0 and n % 100 == 0) for n in numbers)


def with_small_sums(node: Expr) -> Expr | None:
    """In a formula with its numbers put in, an exponent 5 − 3 is 2. So it is in C(n, k)."""
    if type(node) is not Op or node.op not in ("^", "C", "factorial"):
        return None
    args = [rewrite(arg, with_small_sums) for arg in node.args]
    base = args[0]

    if base[0] == "-" and children(base)[1][0] in ("+", "-") and _is_arithmetic(base):
        args[0] = tree_of(formulas.value_of(base))
    for n in range(node.op == "^", len(args)):
        if all(part[0] in ("+", "-") or type(part[0]) is int for part in walk(args[n])):
            args[n] = tree_of(formulas.form_of(args[n]))
    return Op(node.op, tuple(args))


def without_repeats(left: Maths, links: Iterable[Link]) -> tuple[Link, ...]:
    kept: dict[Maths, str] = {left: ""}
    for sign, maths in links:
        kept.setdefault(maths, sign)
    return tuple((sign, maths) for maths, sign in kept.items())[1:]
