"""Prints the class that a spec's evaluation predicts for each row: SPEC."""

import json
import sys
from pathlib import Path

from bayesspec.check.verdicts import check_file

tester = check_file(Path(sys.argv[1])).problem.model.parts["evaluation"]
print(json.dumps([tester.trial.classes[n] for n in tester.predictions.predicted]))
