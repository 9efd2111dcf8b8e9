"""Students who see only the options. Each gives the options that it would pick among."""

from collections import Counter
from decimal import Decimal
from fractions import Fraction as F

from bayesspec.numbers.values import NoValue, Tie


def is_words(option):
    return isinstance(option, NoValue | Tie)


def entries(option):
    """The numbers that it shows."""
    shown = option.values() if isinstance(option, dict) else [option]
    return [F(n) for n in shown if type(n) in (int, F, Decimal)]


def written(option):
    if isinstance(option, Decimal):
        return f"{option:f}".rstrip("0")
    return " ".join(map(str, entries(option)))


def distance(a, b):
    return sum(abs(x - y) for x, y in zip(entries(a), entries(b), strict=True))


def denominator(option):
    return max(n.denominator for n in entries(option))


def sums_to_one(a, b):
    return entries(a)[0] + entries(b)[0] == 1


def is_twice(a, b):
    return entries(a)[0] in (2 * entries(b)[0], entries(b)[0] / 2)


# Each is a score of one option, given the others. One guesser takes the highest, one the lowest.
SCORES = {
    "size": lambda o, rest: entries(o)[0],
    "middle": lambda o, rest: -abs(sum(1 if entries(r) < entries(o) else -1 for r in rest)),
    "far from the rest": lambda o, rest: sum(distance(o, r) ** 2 for r in rest),
    "lonely": lambda o, rest: min(distance(o, r) for r in rest),
    "near a half": lambda o, rest: -abs(entries(o)[0] - F(1, 2)),
    "in a pair that sums to 1": lambda o, rest: any(sums_to_one(o, r) for r in rest),
    "lesser of such a pair": lambda o, rest: any(
        sums_to_one(o, r) and entries(o) < entries(r) for r in rest
    ),
    "half or twice another": lambda o, rest: any(is_twice(o, r) for r in rest),
    "another's negative": lambda o, rest: any(entries(o)[0] == -entries(r)[0] for r in rest),
    "denominator": lambda o, rest: denominator(o),
    "common denominator": lambda o, rest: sum(denominator(o) == denominator(r) for r in rest),
    "common numerator": lambda o, rest: sum(
        entries(o)[0].numerator == entries(r)[0].numerator for r in rest
    ),
    "common digits": lambda o, rest: sum(len(set(written(o)) & set(written(r))) for r in rest),
    "length": lambda o, rest: len(written(o)),
    "whole": lambda o, rest: denominator(o) == 1,
    "0 or 1": lambda o, rest: entries(o) in ([0], [1]),
    "between 0 and 1": lambda o, rest: 0 <= entries(o)[0] <= 1,
    "symmetric": lambda o, rest: entries(o) == entries(o)[::-1],
    "peaked": lambda o, rest: max(entries(o)),
}


def picks(options, bounds):
    """For each guesser, the places of the options that it cannot tell apart from its best."""
    numeric = {n: o for n, o in enumerate(options) if entries(o)}
    scores = {"in words": {n: is_words(o) for n, o in enumerate(options)}}
    scores["place"] = {n: n for n in range(len(options))}
    if bounds:
        scores["possible"] = {
            n: n not in numeric or bounds[0] <= o <= bounds[1] for n, o in enumerate(options)
        }
    for name, score in SCORES.items() if len(numeric) > 1 else ():
        scores[name] = {
            n: score(o, [r for m, r in numeric.items() if m != n]) for n, o in numeric.items()
        }
    for name, found in scores.items():
        for end in (max, min):
            best = end(found.values())
            yield f"{end.__name__} {name}", [n for n in found if found[n] == best]
        tally = Counter(found.values())
        if len(tally) == 2 and len(found) > 2:
            yield f"odd one out by {name}", [n for n in found if tally[found[n]] == 1]


def gains(questions):
    """How many points each guesser gains on chance. It guesses blindly where it has no pick."""
    gained = Counter()
    for options, bounds in questions:
        for name, places in picks([option.value for option in options], bounds):
            if places:
                share = sum(options[n].is_right for n in places) / len(places)
                gained[name] += 100 * (share - 1 / len(options)) / len(questions)
    return gained
