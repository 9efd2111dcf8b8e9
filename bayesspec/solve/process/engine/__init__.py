"""Exact answers from the graph of reachable states, with weights in any field."""
