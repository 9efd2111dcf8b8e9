"""Fits naive Bayes to a CSV read with category dtypes, and classifies a case: FILE CASE_JSON."""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB, GaussianNB

case = json.loads(sys.argv[2])
categorical = [name for name, value in case.items() if isinstance(value, str)]
numeric = [name for name in case if name not in categorical]
frame = pd.read_csv(sys.argv[1], dtype=dict.fromkeys([*categorical, "label"], "category"))
labels = frame["label"].cat.codes.to_numpy()
codes = np.column_stack([frame[name].cat.codes for name in categorical])
counted = CategoricalNB(alpha=1).fit(codes, labels)
measured = GaussianNB(var_smoothing=0).fit(frame[numeric].to_numpy(), labels)

case_codes = [frame[name].cat.categories.get_loc(case[name]) for name in categorical]
logs = (
    counted.predict_joint_log_proba([case_codes])[0]
    + measured.predict_joint_log_proba([[case[name] for name in numeric]])[0]
    - counted.class_log_prior_
)
scores = np.exp(logs - logs.max())
print(json.dumps(list(scores / scores.sum())))
