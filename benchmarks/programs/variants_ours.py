"""Draws and checks variants, as `check --variants` does. Arguments: SPEC COUNT SEED."""

import json
import sys
from time import perf_counter

from bayesspec import check_spec
from bayesspec.variants.family import VariantFamily

family = VariantFamily(check_spec(sys.argv[1]))
variants = map(family.checked, family.drawn(int(sys.argv[2]) + 1, int(sys.argv[3])))
next(variants)
drawn, answers = [], []
start = perf_counter()
for variant in variants:
    drawn.append(variant.values)
    answers += [question.solved.value for question in variant.verdict.questions]
seconds = perf_counter() - start

hundredths = ([int(100 * values[name].value) for name in "abxyz"] for values in drawn)
problems = [[[a, b, 100 - a - b], rates] for a, b, *rates in hundredths]
print(json.dumps({"seconds": seconds, "answers": answers, "problems": problems}, default=str))
