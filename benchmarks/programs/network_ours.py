"""Network queries through the Python API, from the text of each query."""

from network_job import work

import bayesspec

work(bayesspec.load, bayesspec.Problem.ask)
