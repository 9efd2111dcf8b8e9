"""Writes a CSV of 10 categorical and 10 numeric features and a class. Arguments: FILE ROWS SEED.

It prints a case to classify, and the posterior that its own tallies of the rows give.
"""

import json
import sys

import numpy as np
import pyarrow as pa
from pyarrow import csv

CLASSES = ["ash", "beech", "cedar"]
LEVELS = range(2, 12)
CHUNK = 200_000

file, rows, random = sys.argv[1], int(sys.argv[2]), np.random.default_rng(int(sys.argv[3]))
# A small table needs every class twice, for a variance.
classes = CLASSES if rows > 100 else CLASSES[:2]
centres = random.uniform(48, 52, (10, len(classes)))


def drawn(size):
    label = random.permutation(size) % len(classes)
    codes = np.array([(random.integers(0, n, size) * (1 + label)) // 2 % n for n in LEVELS])
    return label, codes, random.normal(centres[:, label], 10).round(2)


def as_table(label, codes, numbers):
    levels = pa.array([f"level{code}" for code in range(max(LEVELS))])
    columns = {f"c{n}": levels.take(column) for n, column in enumerate(codes)}
    columns |= {f"x{n}": column for n, column in enumerate(numbers)}
    return pa.table(columns | {"label": pa.array(classes).take(label)})


def by_class(label, weights):
    return np.array([np.bincount(label, row, len(classes)) for row in weights])


counts = matches = sums = squares = 0
seen = [set() for _ in LEVELS]
with open(file, "wb") as stream:
    for done in range(0, rows, CHUNK):
        label, codes, numbers = drawn(min(CHUNK, rows - done))
        table = as_table(label, codes, numbers)
        if not done:
            case, case_codes = table.slice(0, 1).to_pylist()[0], codes[:, :1]
            case_numbers = numbers[:, :1]
            stream.write(f"{','.join(table.column_names)}\n".encode())
        csv.write_csv(table, stream, csv.WriteOptions(include_header=False, quoting_style="none"))
        counts += np.bincount(label, minlength=len(classes))
        matches += by_class(label, codes == case_codes)
        sums += by_class(label, numbers)
        squares += by_class(label, numbers**2)
        for levels, column in zip(seen, codes, strict=True):
            levels.update(np.unique(column))

means = sums / counts
variances = squares / counts - means**2
densities = np.exp(-((case_numbers - means) ** 2) / (2 * variances)) / np.sqrt(variances)
likelihoods = (matches + 1) / (counts + np.array([[len(levels)] for levels in seen]))
scores = counts * likelihoods.prod(axis=0) * densities.prod(axis=0)
del case["label"]
posterior = dict(zip(classes, scores / scores.sum(), strict=True))
print(json.dumps({"case": case, "posterior": posterior}))
