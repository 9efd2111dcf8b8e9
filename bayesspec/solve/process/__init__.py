"""Markov chains, and processes that run until something happens."""
