"""Losses, risks and the Bayes decision, on top of any model that has probabilities."""
