"""Cross-validates naive Bayes on a CSV, with row i in fold i mod FOLDS: FILE FOLDS [all].

It prints the confusion matrix, and with `all` each row's predicted class.
"""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB, GaussianNB

categorical, numeric = ([f"{letter}{n}" for n in range(10)] for letter in "cx")
frame = pd.read_csv(sys.argv[1], dtype=dict.fromkeys([*categorical, "label"], "category"))
labels, names = frame["label"].cat.codes.to_numpy(), frame["label"].cat.categories
codes = np.column_stack([frame[name].cat.codes for name in categorical])
numbers = frame[numeric].to_numpy()
fold, predicted = np.arange(len(frame)) % int(sys.argv[2]), np.zeros_like(labels)
for number in range(fold.max() + 1):
    test = fold == number
    counted = CategoricalNB(alpha=1, min_categories=codes.max(axis=0) + 1)
    counted.fit(codes[~test], labels[~test])
    measured = GaussianNB(var_smoothing=0).fit(numbers[~test], labels[~test])
    logs = counted.predict_joint_log_proba(codes[test]) - counted.class_log_prior_
    predicted[test] = (logs + measured.predict_joint_log_proba(numbers[test])).argmax(axis=1)
matrix = np.bincount(labels * len(names) + predicted, minlength=len(names) ** 2)
answer = {"classes": list(names), "confusion": matrix.tolist()}
print(json.dumps(answer | ({"predicted": names[predicted].tolist()} if sys.argv[3:] else {})))
