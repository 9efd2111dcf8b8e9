"""Exact answers for each kind of model, and the steps that lead to them."""
