"""The same with Storm's exact engine. Parsing the model is not timed."""

import json
import sys
from pathlib import Path
from time import process_time

import stormpy

seconds, answers = [], []
for path, goal in json.loads(Path(sys.argv[1]).read_text()):
    program = stormpy.parse_prism_program(path)
    formulas = stormpy.parse_properties(f'P=? [F s={goal}]; R=? [F "stop"]', program)
    start = process_time()
    model = stormpy.build_model[stormpy.Rational](program, formulas)
    results = [stormpy.model_checking(model, f, only_initial_states=True) for f in formulas]
    seconds.append(process_time() - start)
    answers.append([str(result.get_value(model.initial_states[0])) for result in results])
print(json.dumps({"seconds": seconds, "answers": answers}))
