"""Comparing computed answers with those that a spec expects."""
