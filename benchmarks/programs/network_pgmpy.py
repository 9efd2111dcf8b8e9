"""Network queries by pgmpy's variable elimination."""

from network_job import work
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader


def load(file):
    return VariableElimination(BIFReader(file).get_model())


def ask(engine, query):
    name, state = query["target"]
    factor = engine.query([name], query["evidence"], show_progress=False)
    return float(factor.values[factor.get_state_no(name, state)] / factor.values.sum())


if __name__ == "__main__":
    work(load, ask)
