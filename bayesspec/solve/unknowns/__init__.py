"""Unknowns: the ordinary solvers, run on each region of the values that the unknowns may take."""
